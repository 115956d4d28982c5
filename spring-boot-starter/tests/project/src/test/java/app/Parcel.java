package app;

import com.baomidou.mybatisplus.annotation.IdType;
import com.baomidou.mybatisplus.annotation.TableId;
import com.baomidou.mybatisplus.core.mapper.BaseMapper;
import dev.tickmint.spring.SegmentId;
import org.apache.ibatis.annotations.Mapper;

/** Entities of MyBatis-Plus. */
public class Parcel {
  @TableId(type = IdType.ASSIGN_ID)
  public Long id;

  public static class Label {
    @TableId
    @SegmentId("labels")
    public String id;
  }

  @Mapper
  interface Parcels extends BaseMapper<Parcel> {}

  @Mapper
  interface Labels extends BaseMapper<Label> {}
}

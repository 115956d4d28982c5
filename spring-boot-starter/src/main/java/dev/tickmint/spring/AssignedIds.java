package dev.tickmint.spring;

import com.baomidou.mybatisplus.core.incrementer.IdentifierGenerator;
import com.baomidou.mybatisplus.core.metadata.TableInfoHelper;
import dev.tickmint.IdGenerator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.util.ReflectionUtils;

/** MyBatis-Plus's {@code ASSIGN_ID}. An annotation on the key may choose the generator. */
final class AssignedIds implements IdentifierGenerator {
  private final Generators generators;
  private final Map<Class<?>, IdGenerator> chosen = new ConcurrentHashMap<>();

  AssignedIds(Generators generators) {
    this.generators = generators;
  }

  /** The entity is null if {@code IdWorker} asks. */
  @Override
  public Long nextId(Object entity) {
    Class<?> type = entity == null ? Object.class : entity.getClass();
    var ids = chosen.get(type);
    if (ids == null) {
      ids = choose(type);
      chosen.put(type, ids);
    }
    return ids.nextId();
  }

  private IdGenerator choose(Class<?> type) {
    var table = TableInfoHelper.getTableInfo(type);
    var key =
        table == null || !table.havePK()
            ? null
            : ReflectionUtils.findField(type, table.getKeyProperty());
    if (key != null && key.isAnnotationPresent(SegmentId.class)) {
      return generators.segments(key.getAnnotation(SegmentId.class).value());
    }
    var marked = key == null ? null : key.getAnnotation(SnowflakeId.class);
    return generators.snowflake(marked == null ? "" : marked.value());
  }
}

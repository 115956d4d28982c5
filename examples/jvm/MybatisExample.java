import com.baomidou.mybatisplus.annotation.IdType;
import com.baomidou.mybatisplus.annotation.TableId;
import com.baomidou.mybatisplus.annotation.TableName;
import com.baomidou.mybatisplus.core.MybatisConfiguration;
import com.baomidou.mybatisplus.core.MybatisSqlSessionFactoryBuilder;
import com.baomidou.mybatisplus.core.incrementer.IdentifierGenerator;
import com.baomidou.mybatisplus.core.mapper.BaseMapper;
import com.baomidou.mybatisplus.core.toolkit.GlobalConfigUtils;
import dev.tickmint.Snowflake;
import javax.sql.DataSource;
import org.apache.ibatis.mapping.Environment;
import org.apache.ibatis.session.SqlSessionFactory;
import org.apache.ibatis.transaction.jdbc.JdbcTransactionFactory;

/** MyBatis-Plus takes its keys from Tickmint. With Spring, the generator is one bean. */
public final class MybatisExample {
  private MybatisExample() {}

  @TableName("payment")
  public static final class Payment {
    @TableId(type = IdType.ASSIGN_ID)
    public Long id;

    public Integer cents;
  }

  public interface Payments extends BaseMapper<Payment> {}

  public static SqlSessionFactory sessions(DataSource database, Snowflake ids) {
    IdentifierGenerator generator = entity -> ids.nextId();
    var configuration =
        new MybatisConfiguration(new Environment("main", new JdbcTransactionFactory(), database));
    GlobalConfigUtils.setGlobalConfig(
        configuration, GlobalConfigUtils.defaults().setIdentifierGenerator(generator));
    configuration.addMapper(Payments.class);
    return new MybatisSqlSessionFactoryBuilder().build(configuration);
  }
}

import dev.tickmint.Snowflake;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.EnumSet;
import org.hibernate.annotations.IdGeneratorType;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.generator.BeforeExecutionGenerator;
import org.hibernate.generator.EventType;

/** Hibernate takes its keys from Tickmint: mark them {@code @Minted}. */
public final class HibernateExample {
  private static final Snowflake IDS = Snowflake.builder().store("ids.db").name("invoice").build();

  private HibernateExample() {}

  @IdGeneratorType(Minter.class)
  @Retention(RetentionPolicy.RUNTIME)
  public @interface Minted {}

  public static final class Minter implements BeforeExecutionGenerator {
    private static final long serialVersionUID = 1;

    @Override
    public Object generate(
        SharedSessionContractImplementor session, Object owner, Object current, EventType event) {
      return IDS.nextId();
    }

    @Override
    public EnumSet<EventType> getEventTypes() {
      return EnumSet.of(EventType.INSERT);
    }
  }

  @Entity(name = "Invoice")
  public static class Invoice {
    @Id @Minted public Long id;
    public int cents;
  }
}

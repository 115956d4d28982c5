package dev.tickmint.spring.jpa;

import dev.tickmint.IdGenerator;
import dev.tickmint.spring.Generators;
import dev.tickmint.spring.SegmentId;
import dev.tickmint.spring.SnowflakeId;
import java.lang.annotation.Annotation;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.EnumSet;
import java.util.function.LongFunction;
import org.hibernate.AnnotationException;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.generator.AnnotationBasedGenerator;
import org.hibernate.generator.BeforeExecutionGenerator;
import org.hibernate.generator.EventType;
import org.hibernate.generator.GeneratorCreationContext;

/** Hibernate's generator for {@link SnowflakeId} and {@link SegmentId}. */
public final class KeyGenerator
    implements BeforeExecutionGenerator, AnnotationBasedGenerator<Annotation> {
  private IdGenerator ids;
  private LongFunction<Object> convert;

  /** For Hibernate. */
  public KeyGenerator() {}

  @Override
  public void initialize(Annotation annotation, Member member, GeneratorCreationContext context) {
    Class<?> type =
        member instanceof Field field ? field.getType() : ((Method) member).getReturnType();
    if (type == String.class) {
      convert = Long::toString;
    } else if (type.isAssignableFrom(Long.class) || type == long.class) {
      convert = Long::valueOf;
    } else if (annotation instanceof SegmentId && (type == Integer.class || type == int.class)) {
      convert = Math::toIntExact;
    } else {
      throw new AnnotationException(member + " cannot hold the ID; make it a Long");
    }
    var generators = Unit.of(context.getServiceRegistry()).beans.getBean(Generators.class);
    ids =
        annotation instanceof SegmentId segment
            ? generators.segments(segment.value())
            : generators.snowflake(((SnowflakeId) annotation).value());
  }

  @Override
  public Object generate(
      SharedSessionContractImplementor session, Object entity, Object current, EventType event) {
    return convert.apply(ids.nextId());
  }

  @Override
  public EnumSet<EventType> getEventTypes() {
    return EnumSet.of(EventType.INSERT);
  }
}

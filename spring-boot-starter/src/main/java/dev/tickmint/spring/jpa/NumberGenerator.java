package dev.tickmint.spring.jpa;

import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.hibernate.AnnotationException;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.generator.BeforeExecutionGenerator;
import org.hibernate.generator.EventType;
import org.hibernate.generator.GeneratorCreationContext;
import org.springframework.util.ReflectionUtils;

/** Fills in the number of a new row, unless it has one. */
abstract class NumberGenerator implements BeforeExecutionGenerator {
  private final Field target;
  private final Map<String, Function<Object, Object>> sources = new HashMap<>();

  /** Each of {@code fields} is {@code name=3} or {@code name=fieldOfTheEntity}. */
  NumberGenerator(Member member, GeneratorCreationContext context, String[] fields) {
    Class<?> entity = context.getPersistentClass().getMappedClass();
    target = (Field) member;
    if (target.getType() != String.class) {
      throw new AnnotationException(member + " cannot hold the number; make it a String");
    }
    ReflectionUtils.makeAccessible(target);
    for (String field : fields) {
      String[] parts = field.strip().split("\\s*=\\s*", 2);
      sources.put(parts[0], source(entity, parts[parts.length - 1]));
    }
    // A field of an embeddable is left to Hibernate.
    if (target.getDeclaringClass().isAssignableFrom(entity)) {
      Unit.of(context.getServiceRegistry())
          .numbers
          .computeIfAbsent(entity, any -> new ConcurrentHashMap<>())
          .put(target, this);
    }
  }

  private Function<Object, Object> source(Class<?> entity, String text) {
    if (text.matches("\\d{1,18}")) {
      Long constant = Long.valueOf(text);
      return any -> constant;
    }
    var field = ReflectionUtils.findField(entity, text);
    if (field == null) {
      throw new AnnotationException(
          "%s names '%s', which is neither a number nor a field of %s"
              .formatted(target, text, entity.getName()));
    }
    ReflectionUtils.makeAccessible(field);
    return owner -> ReflectionUtils.getField(field, owner);
  }

  abstract String draw(SharedSessionContractImplementor session, Map<String, Number> fields);

  @Override
  public final Object generate(
      SharedSessionContractImplementor session, Object entity, Object current, EventType event) {
    if (current != null && !current.equals("")) {
      return current;
    }
    var fields = new HashMap<String, Number>();
    sources.forEach(
        (name, source) -> {
          if (!(source.apply(entity) instanceof Number value)) {
            throw new IllegalStateException(target + " needs a number for its field " + name);
          }
          fields.put(name, value);
        });
    return draw(session, fields);
  }

  /**
   * Does at once what Hibernate would do before the insert, unless a callback has yet to set a
   * field.
   */
  final void fill(SharedSessionContractImplementor session, Object entity) {
    if (sources.values().stream().anyMatch(source -> source.apply(entity) == null)) {
      return;
    }
    Object current = ReflectionUtils.getField(target, entity);
    ReflectionUtils.setField(target, entity, generate(session, entity, current, EventType.INSERT));
  }

  @Override
  public final EnumSet<EventType> getEventTypes() {
    return EnumSet.of(EventType.INSERT);
  }
}

package dev.tickmint.spring.jpa;

import java.lang.reflect.Field;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.hibernate.engine.config.spi.ConfigurationService;
import org.hibernate.service.ServiceRegistry;
import org.springframework.beans.factory.BeanFactory;

/** What Tickmint keeps for one persistence unit. */
final class Unit {
  static final String SETTING = "tickmint.unit";

  final BeanFactory beans;

  /** The generators of numbers, under the entity class and the field that they fill. */
  final Map<Class<?>, Map<Field, NumberGenerator>> numbers = new ConcurrentHashMap<>();

  Unit(BeanFactory beans) {
    this.beans = beans;
  }

  static Optional<Unit> find(ServiceRegistry services) {
    return Optional.ofNullable(
        (Unit) services.requireService(ConfigurationService.class).getSettings().get(SETTING));
  }

  static Unit of(ServiceRegistry services) {
    return find(services)
        .orElseThrow(
            () ->
                new IllegalStateException(
                    "Tickmint's annotations need a persistence unit that is a Spring bean. In a"
                        + " test slice, add"
                        + " @ImportAutoConfiguration(TickmintAutoConfiguration.class)"));
  }
}

package dev.tickmint.spring.jpa;

import java.util.Map;
import org.hibernate.boot.Metadata;
import org.hibernate.boot.spi.BootstrapContext;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.event.service.spi.EventListenerRegistry;
import org.hibernate.event.spi.EventType;
import org.hibernate.event.spi.PersistContext;
import org.hibernate.event.spi.PersistEvent;
import org.hibernate.event.spi.PersistEventListener;
import org.hibernate.integrator.spi.Integrator;
import org.hibernate.service.spi.SessionFactoryServiceRegistry;

/**
 * Gives an entity its numbers when it is persisted, as it gets its key. Hibernate alone would wait
 * for the flush, and {@code save(order).getNumber()} would be null inside a transaction.
 */
public final class NumbersOnPersist implements Integrator {
  /** For Hibernate. */
  public NumbersOnPersist() {}

  @Override
  public void integrate(
      Metadata metadata, BootstrapContext context, SessionFactoryImplementor factory) {
    var services = factory.getServiceRegistry();
    Unit.find(services)
        .ifPresent(
            unit ->
                services
                    .requireService(EventListenerRegistry.class)
                    .prependListeners(EventType.PERSIST, new Listener(unit)));
  }

  @Override
  public void disintegrate(
      SessionFactoryImplementor factory, SessionFactoryServiceRegistry services) {}

  private record Listener(Unit unit) implements PersistEventListener {
    @Override
    public void onPersist(PersistEvent event) {
      Object entity = event.getObject();
      for (Class<?> type = entity.getClass(); type != null; type = type.getSuperclass()) {
        for (var generator : unit.numbers.getOrDefault(type, Map.of()).values()) {
          // An old row that has no number yet must not get one with today's date.
          if (!event.getSession().contains(entity)) {
            generator.fill(event.getSession(), entity);
          }
        }
      }
    }

    @Override
    public void onPersist(PersistEvent event, PersistContext cascaded) {
      onPersist(event);
    }
  }
}

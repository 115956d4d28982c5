package dev.tickmint.spring;

import dev.tickmint.TickmintException;
import java.lang.System.Logger.Level;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.SmartLifecycle;

/**
 * Connects the generators after the migrations, since Flyway refuses a new schema that has a table
 * already, and before the web server. A fault that would last stops the application.
 */
final class Startup implements SmartInitializingSingleton, SmartLifecycle {
  private final Generators generators;
  private volatile boolean isRunning;

  Startup(Generators generators) {
    this.generators = generators;
  }

  @Override
  public void afterSingletonsInstantiated() {
    generators.adoptOwnBeans();
  }

  @Override
  public void start() {
    for (var entry : generators.entries()) {
      try {
        entry.generator().warm();
      } catch (TickmintException error) {
        if (!error.retryable()) {
          throw error;
        }
        System.getLogger("dev.tickmint")
            .log(Level.WARNING, entry.generator() + " is not ready: " + error.getMessage());
      }
    }
    isRunning = true;
  }

  @Override
  public void stop() {
    isRunning = false;
  }

  @Override
  public boolean isRunning() {
    return isRunning;
  }

  @Override
  public int getPhase() {
    return 0;
  }
}

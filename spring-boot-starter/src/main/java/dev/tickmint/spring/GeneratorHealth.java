package dev.tickmint.spring;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/**
 * The actuator's view of all generators. A degraded one still issues, and so counts as up.
 *
 * @param status {@code UP} or {@code DOWN}
 * @param details each generator's health, under its kind and name
 */
record GeneratorHealth(String status, Map<String, Object> details) {
  static GeneratorHealth of(Generators generators) {
    boolean isDown = false;
    var details = new TreeMap<String, Object>();
    for (var entry : generators.entries()) {
      var health = entry.generator().health();
      isDown |= health.status().equals("down");
      var own = new LinkedHashMap<String, Object>();
      own.put("status", health.status());
      own.put("reasons", health.reasons());
      own.put("mode", health.mode());
      own.put("workers", health.workers());
      health.runway().ifPresent(runway -> own.put("runwayMs", runway.toMillis()));
      health.lastSeamMs().ifPresent(unixMs -> own.put("lastSeamMs", unixMs));
      details.put(entry.kind() + "/" + entry.name(), own);
    }
    return new GeneratorHealth(isDown ? "DOWN" : "UP", details);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(org.springframework.boot.actuate.health.HealthIndicator.class)
  static class Boot3 {
    @Bean
    @ConditionalOnMissingBean(name = "tickmintHealthIndicator")
    @org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator(
        "tickmint")
    org.springframework.boot.actuate.health.HealthIndicator tickmintHealthIndicator(
        Generators generators) {
      return () -> {
        var health = of(generators);
        return org.springframework.boot.actuate.health.Health.status(health.status)
            .withDetails(health.details)
            .build();
      };
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(org.springframework.boot.health.contributor.HealthIndicator.class)
  static class Boot4 {
    @Bean
    @ConditionalOnMissingBean(name = "tickmintHealthIndicator")
    @org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator(
        "tickmint")
    org.springframework.boot.health.contributor.HealthIndicator tickmintHealthIndicator(
        Generators generators) {
      return () -> {
        var health = of(generators);
        return org.springframework.boot.health.contributor.Health.status(health.status)
            .withDetails(health.details)
            .build();
      };
    }
  }
}

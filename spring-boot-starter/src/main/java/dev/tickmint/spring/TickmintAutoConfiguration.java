package dev.tickmint.spring;

import com.baomidou.mybatisplus.core.incrementer.IdentifierGenerator;
import dev.tickmint.Hlc;
import dev.tickmint.OrderFormat;
import dev.tickmint.OrderNumbers;
import dev.tickmint.Segments;
import dev.tickmint.Snowflake;
import dev.tickmint.spring.jpa.HibernateLink;
import dev.tickmint.spring.json.Jackson2Ids;
import dev.tickmint.spring.json.Jackson3Ids;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Clock;
import java.time.InstantSource;
import javax.sql.DataSource;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.jdbc.core.JdbcTemplate;

/**
 * Tickmint's beans. A generator is built only if something asks for it, so an application that
 * draws nothing needs no store.
 */
@AutoConfiguration(
    beforeName = "com.baomidou.mybatisplus.autoconfigure.IdentifierGeneratorAutoConfiguration")
@EnableConfigurationProperties(TickmintProperties.class)
@Import({GeneratorHealth.Boot3.class, GeneratorHealth.Boot4.class})
public class TickmintAutoConfiguration {
  TickmintAutoConfiguration() {}

  @Bean
  static RunningApplication tickmintRunningApplication() {
    return new RunningApplication();
  }

  @Bean
  Generators tickmintGenerators(TickmintProperties properties, ListableBeanFactory beans) {
    return new Generators(beans, new GeneratorFactory(properties, beans));
  }

  @Bean
  Startup tickmintStartup(Generators generators) {
    return new Startup(generators);
  }

  @Bean
  TypedOrderNumbers tickmintTypedOrderNumbers(Generators generators) {
    return new TypedOrderNumbers(generators::orderFormat);
  }

  // Generators tells these four from the application's own beans by their names, and closes them.

  @Bean(destroyMethod = "")
  @Lazy
  @ConditionalOnMissingBean
  Snowflake tickmintSnowflake(Generators generators) {
    return generators.snowflake("");
  }

  @Bean(destroyMethod = "")
  @Lazy
  @ConditionalOnMissingBean
  Segments tickmintSegments(Generators generators) {
    return generators.segments("");
  }

  @Bean(destroyMethod = "")
  @Lazy
  @ConditionalOnMissingBean
  OrderNumbers tickmintOrderNumbers(Generators generators) {
    return generators.orderNumbers("");
  }

  @Bean(destroyMethod = "")
  @Lazy
  @ConditionalOnMissingBean
  Hlc tickmintHlc(Generators generators) {
    return generators.hlc("");
  }

  @Bean
  @Lazy
  @ConditionalOnMissingBean
  OrderFormat tickmintOrderFormat(Generators generators) {
    return generators.orderFormat("");
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(
      name = {
        "org.hibernate.generator.BeforeExecutionGenerator",
        "org.springframework.orm.jpa.AbstractEntityManagerFactoryBean"
      })
  static class Jpa {
    @Bean
    static HibernateLink tickmintHibernateLink(ListableBeanFactory beans) {
      return new HibernateLink(beans);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(JdbcTemplate.class)
  static class Jdbc {
    @Bean
    @Lazy
    @ConditionalOnMissingBean
    InvoiceNumbers tickmintInvoiceNumbers(
        TickmintProperties properties, DataSource source, ObjectProvider<Clock> clocks) {
      var own = properties.getInvoices();
      InstantSource time =
          properties.isTestClock() ? clocks.getObject()::instant : InstantSource.system();
      return new InvoiceNumbers(
          source, own.getTable(), OrderFormat.of(own.getFormat()), time.withZone(own.getZone()));
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(IdentifierGenerator.class)
  static class MybatisPlus {
    @Bean
    @ConditionalOnMissingBean
    IdentifierGenerator tickmintIdentifierGenerator(Generators generators) {
      return new AssignedIds(generators);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(com.fasterxml.jackson.databind.Module.class)
  static class Jackson2 {
    @Bean
    Jackson2Ids tickmintJackson2Ids(TickmintProperties properties, TypedOrderNumbers numbers) {
      return new Jackson2Ids(properties.isLargeLongsAsStrings(), numbers::tidy);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(tools.jackson.databind.JacksonModule.class)
  static class Jackson3 {
    @Bean
    Jackson3Ids tickmintJackson3Ids(TickmintProperties properties, TypedOrderNumbers numbers) {
      return new Jackson3Ids(properties.isLargeLongsAsStrings(), numbers::tidy);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnWebApplication
  static class Web {
    @Bean
    ErrorResponses tickmintErrorResponses() {
      return new ErrorResponses();
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterBinder.class)
  static class Micrometer {
    @Bean
    MeterBinder tickmintMeters(Generators generators) {
      return registry -> generators.watch(entry -> GeneratorMeters.register(entry, registry));
    }
  }
}

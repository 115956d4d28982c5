package app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.alibaba.druid.pool.DruidDataSource;
import com.zaxxer.hikari.HikariDataSource;
import dev.tickmint.Hlc;
import dev.tickmint.Layout;
import dev.tickmint.OrderNumbers;
import dev.tickmint.Segments;
import dev.tickmint.Snowflake;
import dev.tickmint.Stamp;
import dev.tickmint.spring.Generators;
import dev.tickmint.spring.TickmintAutoConfiguration;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.apache.commons.dbcp2.BasicDataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.mockito.Mockito;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.lookup.IsolationLevelDataSourceRouter;

/** Which store and options a generator gets. */
class ConfigurationTest {
  static final ApplicationContextRunner APP =
      new ApplicationContextRunner()
          .withConfiguration(AutoConfigurations.of(TickmintAutoConfiguration.class));

  static ApplicationContextRunner on(DataSource source) {
    return APP.withBean(DataSource.class, () -> source);
  }

  private static long firstId(ApplicationContextRunner app) {
    long[] id = new long[1];
    app.run(context -> id[0] = context.getBean(Segments.class).nextId());
    return id[0];
  }

  static HikariDataSource pool(String url) {
    var pool = new HikariDataSource();
    pool.setJdbcUrl(url);
    pool.setUsername("app");
    pool.setPassword(System.getenv("DATABASE_PASSWORD"));
    return pool;
  }

  @Test
  void theMarksOfAnEmbeddedDatabaseLastAsLongAsItDoes(@TempDir Path folder) {
    for (String url :
        new String[] {"jdbc:h2:mem:one", "jdbc:h2:mem:two", "jdbc:h2:file:" + folder + "/shop"}) {
      assertThat(firstId(on(new DriverManagerDataSource(url)))).isEqualTo(1);
      assertThat(firstId(on(new LazyConnectionDataSourceProxy(pool(url + ";MODE=MySQL")))))
          .isGreaterThan(1000);
    }
    assertThat(folder.resolve("shop.tickmint")).exists();
  }

  @Test
  void aFullPoolAndANamedStoreShareTheMarksOfTheServer() throws Exception {
    for (String server : new String[] {"POSTGRES_URL", "MYSQL_URL"}) {
      var pool = pool(System.getenv(server));
      pool.setMaximumPoolSize(1);
      long first;
      try (pool;
          var only = pool.getConnection()) {
        only.setAutoCommit(false);
        first = firstId(on(new DelegatingDataSource(pool)));
      }
      var named =
          APP.withPropertyValues(
              "tickmint.store=" + System.getenv(server),
              "tickmint.username=app",
              "tickmint.password=${DATABASE_PASSWORD}");
      assertThat(firstId(named)).isGreaterThan(first);
    }
  }

  @Test
  void everyPoolGivesItsLoginAndItsSettingsOfTls() {
    var pools =
        Map.<Class<? extends DataSource>, String>of(
            HikariDataSource.class, "data-source-properties.sslmode=verify-full",
            org.apache.tomcat.jdbc.pool.DataSource.class,
                "connection-properties=sslmode=verify-full",
            BasicDataSource.class, "connection-properties=sslmode=verify-full",
            DruidDataSource.class, "connect-properties.sslmode=verify-full");
    pools.forEach(
        (type, tls) -> {
          String url = type == HikariDataSource.class ? "jdbc-url" : "url";
          var settings =
              new HashMap<>(
                  Map.of(
                      url,
                      System.getenv("POSTGRES_URL"),
                      "username",
                      "app",
                      "password",
                      System.getenv("DATABASE_PASSWORD")));
          Supplier<DataSource> source =
              () -> new Binder(new MapConfigurationPropertySource(settings)).bind("", type).get();
          assertThat(firstId(on(source.get()))).isPositive();
          settings.put(tls.split("=", 2)[0], tls.split("=", 2)[1]);
          assertThatThrownBy(() -> firstId(on(source.get())), type.getName())
              .hasMessageContaining("certificate");
        });
  }

  @Test
  void aLoginOfItsOwnReplacesThePools() {
    var pool = pool(System.getenv("POSTGRES_URL"));
    pool.setPassword("rotated");
    assertThat(firstId(on(pool).withPropertyValues("tickmint.password=${DATABASE_PASSWORD}")))
        .isPositive();
  }

  @Test
  void thePoolsSchemaHoldsTheMarks() throws Exception {
    try (var pool = pool(System.getenv("POSTGRES_URL"))) {
      var database = new JdbcTemplate(pool);
      database.execute("CREATE SCHEMA sales");
      var inSchema = pool(System.getenv("POSTGRES_URL"));
      inSchema.setSchema("sales");
      assertThat(firstId(on(inSchema))).isEqualTo(1);
      assertThat(database.queryForList("SELECT name FROM sales.tickmint_marks")).isNotEmpty();
    }
  }

  @Test
  void aSourceThatMayLeadToSeveralStoresOrToNoneIsRefused() {
    var router = new IsolationLevelDataSourceRouter();
    router.setTargetDataSources(Map.of());
    router.setDefaultTargetDataSource(new DriverManagerDataSource("jdbc:h2:mem:tenant"));
    var tunnelled = pool(System.getenv("POSTGRES_URL"));
    tunnelled.addDataSourceProperty("socketFactory", "com.example.Tunnel");
    var elsewhere = pool(System.getenv("MYSQL_URL"));
    elsewhere.setCatalog("other");
    var two =
        on(pool("jdbc:h2:mem:a")).withBean("second", DataSource.class, () -> pool("jdbc:h2:mem:b"));
    for (var app :
        List.of(
            APP,
            two,
            on(router),
            on(tunnelled),
            on(elsewhere),
            on(pool("jdbc:oracle:thin:app/hunter2@127.0.0.1:1/x")),
            on(pool("jdbc:h2:tcp://127.0.0.1/~/x;PASSWORD=hunter2")))) {
      assertThatThrownBy(() -> firstId(app))
          .hasMessageContaining("tickmint.store")
          .hasMessageNotContainingAny("hunter2", "s3cr3t");
    }
  }

  @Test
  void aMisspeltPropertyStopsTheApplication() {
    for (String property : new String[] {"tickmint.snowflake.layuot", "tickmint.named.a.stroe"}) {
      APP.withPropertyValues(property + "=x")
          .run(context -> assertThat(context).getFailure().hasStackTraceContaining(property));
    }
  }

  @Test
  void aLastingFaultStopsTheApplicationAndAnOutageDoesNot(@TempDir Path folder) {
    record User(Snowflake ids) {}
    var app =
        APP.withBean(User.class).withPropertyValues("tickmint.store=" + folder.resolve("ids.db"));
    app.run(
        context ->
            assertThat(context.getBean(User.class).ids.layout())
                .isEqualTo(Layout.preset("twitter")));
    app.withPropertyValues("tickmint.snowflake.layout=default")
        .run(
            context -> assertThat(context).getFailure().rootCause().hasMessageContaining("layout"));
    app.withPropertyValues(
            "tickmint.store=postgres://127.0.0.1:${closed.port}/x", "tickmint.timeout=100ms")
        .run(context -> assertThat(context).hasNotFailed());
  }

  @Test
  void aWorkerNumberNeedsNoStoreAndTheApplicationsBeanComesFirst() {
    APP.withPropertyValues("tickmint.snowflake.worker=7")
        .run(
            context ->
                assertThat(context.getBean(Snowflake.class).health().mode()).isEqualTo("worker"));
    var own = Snowflake.builder().store("memory:").build();
    APP.withBean("mine", Snowflake.class, () -> own)
        .run(
            context -> {
              assertThat(context.getBean(Generators.class).snowflake("")).isSameAs(own);
              assertThat(context.getBean(Generators.class).snowflake("mine")).isSameAs(own);
            });
  }

  @Test
  void onlyTheTestClockIsFollowedAndItTouchesNoStore(@TempDir Path folder) {
    var then = Instant.parse("2024-05-06T07:08:09Z");
    var app =
        APP.withBean(Clock.class, () -> Clock.fixed(then, ZoneOffset.UTC))
            .withPropertyValues("tickmint.store=" + folder.resolve("ids.db"));
    app.withPropertyValues("tickmint.test-clock=true")
        .run(
            context -> {
              var ids = context.getBean(Snowflake.class);
              assertThat(ids.layout().decode(ids.nextId()).time()).isEqualTo(then);
              assertThat(Stamp.of(context.getBean(Hlc.class).now()).time()).isEqualTo(then);
            });
    assertThat(folder).isEmptyDirectory();
    app.run(context -> assertThat(Stamp.of(context.getBean(Hlc.class).now()).time()).isAfter(then));
  }

  @Test
  void theTestClockMayJumpEitherWay() {
    var clock = Mockito.mock(Clock.class);
    APP.withBean(Clock.class, () -> clock)
        .withPropertyValues("tickmint.test-clock=true", "tickmint.snowflake.worker=7")
        .run(
            context -> {
              var drawn = new HashSet<Object>();
              for (String year : List.of("31", "24", "40", "31")) {
                var now = Instant.parse("20" + year + "-01-01T00:00:00Z");
                Mockito.when(clock.instant()).thenReturn(now);
                var ids = context.getBean(Snowflake.class);
                long id = ids.nextId();
                String number =
                    context
                        .getBean(OrderNumbers.class)
                        .nextNumber(Map.of("business", 1, "region", 1));
                assertThat(ids.layout().decode(id).time()).isEqualTo(now);
                assertThat(number).startsWith(year);
                drawn.addAll(List.of(id, number));
              }
              assertThat(drawn).hasSize(8);
            });
  }

  @Test
  void editorsGetThePropertiesWithTheirMeanings() throws Exception {
    var jar = Generators.class.getProtectionDomain().getCodeSource().getLocation();
    try (var file =
        URI.create("jar:" + jar + "!/META-INF/spring-configuration-metadata.json")
            .toURL()
            .openStream()) {
      String json = new String(file.readAllBytes(), StandardCharsets.UTF_8);
      for (String name :
          new String[] {
            "store", "timeout", "snowflake.layout", "segments.step", "order-numbers.zone"
          }) {
        assertThat(json)
            .containsPattern("\"tickmint." + name + "\",\\s+\"type\": \\S+\\s+\"description\"");
      }
    }
  }
}

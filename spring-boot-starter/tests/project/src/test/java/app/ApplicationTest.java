package app;

import static org.assertj.core.api.Assertions.assertThat;

import com.baomidou.mybatisplus.core.incrementer.DefaultIdentifierGenerator;
import com.baomidou.mybatisplus.core.toolkit.IdWorker;
import dev.tickmint.OrderNumbers;
import dev.tickmint.Snowflake;
import dev.tickmint.spring.Generators;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

/** The whole application, with the properties in docs/spring.md. */
class ApplicationTest {
  static ConfigurableApplicationContext app;

  @BeforeAll
  static void start() {
    app =
        SpringApplication.run(
            App.class,
            "--spring.config.name=documented",
            "--server.port=0",
            "--server.address=127.0.0.1",
            "--management.endpoint.health.show-details=always");
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  @Test
  void mybatisPlusGoesOnAboveItsOldIds() {
    app.getBean(JdbcTemplate.class)
        .execute(
            "CREATE TABLE parcel (id BIGINT PRIMARY KEY); CREATE TABLE label (id VARCHAR(20))");
    var ids = app.getBean(Snowflake.class);
    long old = new DefaultIdentifierGenerator(0, 0).nextId(null) - (1000L << 22);
    long issued = ids.stats().get("issued");
    var parcel = new Parcel();
    app.getBean(Parcel.Parcels.class).insert(parcel);
    assertThat(parcel.id).isStrictlyBetween(old, IdWorker.getId());
    assertThat(ids.stats().get("issued")).isEqualTo(issued + 2);
    var label = new Parcel.Label();
    app.getBean(Parcel.Labels.class).insert(label);
    assertThat(label.id).isEqualTo("1");
  }

  @Test
  void theDocumentedPropertiesApply() {
    var payments = app.getBean(Generators.class).snowflake("payments");
    assertThat(payments.layout().decode(payments.nextId()).worker()).isBetween(512L, 1023L);
    var numbers = app.getBean(OrderNumbers.class);
    var period =
        numbers.format().parse(numbers.nextNumber(Map.of("business", 1, "region", 1))).period();
    assertThat(period.get()).isAfter(LocalDateTime.now(ZoneOffset.ofHours(6)));
  }

  @Test
  void aGeneratorThatIsBuiltLateHasMetersAndHealth() throws Exception {
    var late = app.getBean(Generators.class).snowflake("late");
    late.nextIds(3);
    String labels = "{kind=\"snowflake\",name=\"late\"}";
    assertThat(app.getBean(PrometheusMeterRegistry.class).scrape())
        .contains(
            "tickmint_issued_total" + labels + " 3",
            "tickmint_health" + labels + " 0",
            "tickmint_runway_seconds" + labels,
            "tickmint_reservation_seconds_count" + labels,
            "tickmint_failures_total{code=\"store_unavailable\"");
    assertThat(health())
        .startsWith("200")
        .contains("\"tickmint\":", "\"snowflake/late\":{\"status\":\"ok\"");
    late.close();
    assertThat(health()).startsWith("503").contains("\"snowflake/late\":{\"status\":\"down\"");
  }

  private static String health() throws Exception {
    var uri =
        URI.create(
            "http://127.0.0.1:"
                + app.getEnvironment().getProperty("local.server.port")
                + "/actuator/health");
    var response =
        HttpClient.newHttpClient()
            .send(HttpRequest.newBuilder(uri).build(), BodyHandlers.ofString());
    return response.statusCode() + " " + response.body();
  }
}

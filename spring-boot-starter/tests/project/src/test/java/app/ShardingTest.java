package app;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tickmint.spring.Generators;
import java.nio.charset.StandardCharsets;
import java.sql.Statement;
import java.util.ArrayList;
import org.apache.shardingsphere.driver.api.yaml.YamlShardingSphereDataSourceFactory;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

class ShardingTest {
  private static final String URL =
      "jdbc:h2:mem:shards;DB_CLOSE_DELAY=-1;DATABASE_TO_UPPER=false;MODE=MYSQL";
  private static final String RULES =
      """
      dataSources:
        ds:
          dataSourceClassName: com.zaxxer.hikari.HikariDataSource
          jdbcUrl: %s
          username: sa
      rules:
      - !SHARDING
        tables:
          parcel:
            actualDataNodes: ds.parcel_${0..1}
            tableStrategy: {standard: {shardingColumn: id, shardingAlgorithmName: byId}}
            keyGenerateStrategy: {column: id, keyGeneratorName: tickmint}
        shardingAlgorithms:
          byId: {type: INLINE, props: {algorithm-expression: "parcel_${id %% 2}"}}
      """
          .formatted(URL);

  @Test
  void occasionalInsertsGetKeysThatFillEveryShard() throws Exception {
    var plain = new JdbcTemplate(new DriverManagerDataSource(URL, "sa", ""));
    plain.execute("CREATE TABLE parcel_0 (id BIGINT PRIMARY KEY, grams INT)");
    plain.execute("CREATE TABLE parcel_1 (id BIGINT PRIMARY KEY, grams INT)");
    String documented =
        new ClassPathResource("key-generators.yml").getContentAsString(StandardCharsets.UTF_8);
    ConfigurationTest.APP
        .withPropertyValues("tickmint.store=memory:")
        .run(
            context -> {
              var source =
                  YamlShardingSphereDataSourceFactory.createDataSource(
                      (RULES + documented.indent(2)).getBytes(StandardCharsets.UTF_8));
              var keys = new ArrayList<Long>();
              try (var connection = source.getConnection();
                  var insert =
                      connection.prepareStatement(
                          "INSERT INTO parcel (grams) VALUES (1)",
                          Statement.RETURN_GENERATED_KEYS)) {
                for (int row = 0; row < 60; row++) {
                  Thread.sleep(2);
                  insert.executeUpdate();
                  var generated = insert.getGeneratedKeys();
                  generated.next();
                  keys.add(generated.getLong(1));
                }
              } finally {
                ((AutoCloseable) source).close();
              }
              assertThat(context.getBean(Generators.class).snowflake("parcels").stats())
                  .containsEntry("issued", 60L);
              var stored = new ArrayList<Long>();
              for (String shard : new String[] {"parcel_0", "parcel_1"}) {
                var own = plain.queryForList("SELECT id FROM " + shard, Long.class);
                assertThat(own).hasSizeGreaterThan(5);
                stored.addAll(own);
              }
              assertThat(stored).containsExactlyInAnyOrderElementsOf(keys);
            });
  }
}

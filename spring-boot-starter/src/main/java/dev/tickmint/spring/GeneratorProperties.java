package dev.tickmint.spring;

import dev.tickmint.Layout;
import dev.tickmint.OrderFormat;
import dev.tickmint.OrderNumbers;
import dev.tickmint.Snowflake;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.springframework.boot.context.properties.NestedConfigurationProperty;

/** The options of the generators that have one name. An option that is not given is null. */
public class GeneratorProperties extends PlainCommon {
  /**
   * Where reservations are kept: a server's URL, the path of a SQLite file, or 'memory:'. The
   * default is the database of the application's DataSource.
   */
  private String store;

  /** The user for the store's server, in place of the URL's or the DataSource's. */
  private String username;

  /** The password for the store's server, with no escapes. */
  private String password;

  @NestedConfigurationProperty
  private final SnowflakeProperties snowflake = new SnowflakeProperties();

  @NestedConfigurationProperty private final SegmentsProperties segments = new SegmentsProperties();

  @NestedConfigurationProperty
  private final OrderNumbersProperties orderNumbers = new OrderNumbersProperties();

  @NestedConfigurationProperty private final HlcProperties hlc = new HlcProperties();

  public String getStore() {
    return store;
  }

  public void setStore(String store) {
    this.store = store;
  }

  public String getUsername() {
    return username;
  }

  public void setUsername(String username) {
    this.username = username;
  }

  public String getPassword() {
    return password;
  }

  public void setPassword(String password) {
    this.password = password;
  }

  public SnowflakeProperties getSnowflake() {
    return snowflake;
  }

  public SegmentsProperties getSegments() {
    return segments;
  }

  public OrderNumbersProperties getOrderNumbers() {
    return orderNumbers;
  }

  public HlcProperties getHlc() {
    return hlc;
  }

  /** The options of Snowflake IDs. */
  public static class SnowflakeProperties extends PlainSnowflake {
    /**
     * Which bits of an ID hold what: the name of a preset, or a list of fields. It is fixed for a
     * name on its first use. The default is 'default', or 'twitter' beside MyBatis-Plus or
     * ShardingSphere.
     */
    private String layout;

    /**
     * The worker number. Unless 'tickmint.store' is given, no store is used, and you vouch that no
     * other machine has the number.
     */
    private Long worker;

    /**
     * The worker numbers that may be claimed from the store, such as '512..1024'. The last is left
     * out.
     */
    private String workers;

    /** The values of the layout's constant fields. */
    private final Map<String, Long> fields = new LinkedHashMap<>();

    public String getLayout() {
      return layout;
    }

    public void setLayout(String layout) {
      this.layout = layout;
    }

    public Long getWorker() {
      return worker;
    }

    public void setWorker(Long worker) {
      this.worker = worker;
    }

    public String getWorkers() {
      return workers;
    }

    public void setWorkers(String workers) {
      this.workers = workers;
    }

    public Map<String, Long> getFields() {
      return fields;
    }

    @Override
    void applyTo(Snowflake.Builder builder) {
      super.applyTo(builder);
      fields.forEach(builder::field);
      if (layout != null) {
        builder.layout(Layout.of(layout));
      }
      if (worker != null) {
        builder.worker(worker.longValue());
      }
      if (workers != null) {
        var range = Pattern.compile("(\\d{1,18}) *\\.\\. *(\\d{1,18})").matcher(workers.strip());
        if (!range.matches() || worker != null) {
          throw new IllegalArgumentException(
              "tickmint.snowflake.workers takes a range such as 512..1024, in place of worker");
        }
        builder.workers(Long.parseLong(range.group(1)), Long.parseLong(range.group(2)));
      }
    }
  }

  /** The options of segment IDs. */
  public static class SegmentsProperties extends PlainSegments {}

  /** The options of order numbers. */
  public static class OrderNumbersProperties extends PlainOrderNumbers {
    /**
     * The template of the numbers. The default is
     * '{YYMMDDHH}{business:2}{region:2}{serial:6}{luhn}'.
     */
    private String format;

    public String getFormat() {
      return format;
    }

    public void setFormat(String format) {
      this.format = format;
    }

    @Override
    void applyTo(OrderNumbers.Builder builder) {
      super.applyTo(builder);
      if (format != null) {
        builder.format(OrderFormat.of(format));
      }
    }
  }

  /** The options of the hybrid logical clock. */
  public static class HlcProperties extends PlainHlc {}
}

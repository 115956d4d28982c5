package dev.tickmint.spring;

import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.Map;
import org.springframework.boot.context.properties.ConfigurationProperties;

/** The properties that begin with {@code tickmint.}. One that is misspelt stops the application. */
@ConfigurationProperties(prefix = "tickmint", ignoreUnknownFields = false)
public class TickmintProperties extends GeneratorProperties {
  /**
   * The name of the generators that are used where no name is given. Every service that writes one
   * column must use the same name for it.
   */
  private String name = "default";

  /** Options for the generators of single names. They override those directly under 'tickmint'. */
  private final Map<String, GeneratorProperties> named = new LinkedHashMap<>();

  /**
   * For tests only. Generators follow the application's Clock bean, and keep their reservations in
   * memory whatever the store is.
   */
  private boolean testClock;

  /**
   * Whether Jackson writes every long as a string if JavaScript would round it. Those that are
   * marked as IDs are strings in any case.
   */
  private boolean largeLongsAsStrings = true;

  private final Invoices invoices = new Invoices();

  public Invoices getInvoices() {
    return invoices;
  }

  public String getName() {
    return name;
  }

  public void setName(String name) {
    this.name = name;
  }

  public Map<String, GeneratorProperties> getNamed() {
    return named;
  }

  public boolean isTestClock() {
    return testClock;
  }

  public void setTestClock(boolean testClock) {
    this.testClock = testClock;
  }

  public boolean isLargeLongsAsStrings() {
    return largeLongsAsStrings;
  }

  public void setLargeLongsAsStrings(boolean largeLongsAsStrings) {
    this.largeLongsAsStrings = largeLongsAsStrings;
  }

  /** The options of {@link InvoiceNumbers}. */
  public static class Invoices {
    /** The template of invoice numbers. */
    private String format = "INV-{YYYY}-{serial:6}";

    /** The table in which invoice numbers are counted. */
    private String table = "invoice_counter";

    /** The zone of the date that invoice numbers print. The default is UTC. */
    private ZoneId zone = ZoneId.of("UTC");

    public String getFormat() {
      return format;
    }

    public void setFormat(String format) {
      this.format = format;
    }

    public String getTable() {
      return table;
    }

    public void setTable(String table) {
      this.table = table;
    }

    public ZoneId getZone() {
      return zone;
    }

    public void setZone(ZoneId zone) {
      this.zone = zone;
    }
  }
}

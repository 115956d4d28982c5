package dev.tickmint.spring;

import dev.tickmint.Options;
import dev.tickmint.Store;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.util.ClassUtils;

/**
 * Finds the store that belongs to a {@link DataSource}, without connecting.
 *
 * <p>Tickmint's own client gets the source's URL and login. So the marks and the history are those
 * that every other language sees, and a reservation neither waits for a full pool nor joins a
 * transaction that may roll back.
 */
final class DatabaseStore {
  /** Drivers that only log or trace, and pass the rest of the URL on. */
  private static final Pattern WRAPPER = Pattern.compile("^jdbc:(?:(?:p6spy|otel|log4jdbc):)+");

  private static final Pattern SERVER =
      Pattern.compile("jdbc:(postgresql|mysql|mariadb)(?::\\w+)?://");

  /** Databases that end with the JVM. Testcontainers keeps only one that is marked as reusable. */
  private static final Pattern IN_MEMORY =
      Pattern.compile(
          "jdbc:(?:h2:mem:|hsqldb:mem:|derby:memory:|sqlite::memory:|tc:(?!.*TC_REUSABLE=true))[^;?]*");

  private static final Pattern IN_FILE =
      Pattern.compile(
          "jdbc:(?:h2:(?:file:|(?=[.~/]|\\w:[/\\\\]))|hsqldb:file:|sqlite:(?!file:|:))([^;?]+)");

  /** Such a database can outlive an application context, as in tests, and so its marks must too. */
  private static final Map<String, Store> MEMORY_STORES = new ConcurrentHashMap<>();

  private DatabaseStore() {}

  /** Returns what gives a builder the store. */
  static Consumer<Options<?>> of(DataSource given) {
    var source = innermost(given);
    if (!(read(source, "jdbcUrl", "url", "URL") instanceof String written)) {
      throw refusal(
          "the DataSource, a " + source.getWrappedClass().getName() + ", does not show one URL");
    }
    String url = WRAPPER.matcher(written.strip()).replaceFirst("jdbc:");
    var server = SERVER.matcher(url);
    if (server.lookingAt()) {
      String location =
          server.group(1).equals("postgresql") ? postgres(url, source) : mysql(url, source);
      return builder -> builder.store(location);
    }
    var memory = IN_MEMORY.matcher(url);
    if (memory.lookingAt()) {
      var store = MEMORY_STORES.computeIfAbsent(memory.group(), database -> memoryStore());
      return builder -> builder.store(store);
    }
    var file = IN_FILE.matcher(url);
    if (file.lookingAt()) {
      var path = beside(file.group(1));
      return builder -> builder.store(path);
    }
    // The rest of the URL may hold a password.
    throw refusal(
        "Tickmint cannot keep reservations at this URL of the DataSource's: "
            + url.replaceFirst("(?s)^(\\w*:?[\\w-]*).*", "$1:..."));
  }

  /** Django and SQLAlchemy give the store of a SQLite database the same name. */
  private static Path beside(String database) {
    var file =
        database.startsWith("~")
            ? new File(System.getProperty("user.home"), database.substring(1))
            : new File(database);
    try {
      return Path.of(file.getCanonicalPath() + ".tickmint");
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  static IllegalStateException refusal(String reason) {
    return new IllegalStateException(
        "Tickmint needs a store, and "
            + reason
            + ". Set tickmint.store to the URL of a PostgreSQL, MySQL or Redis server that all"
            + " instances share, with tickmint.username and tickmint.password; for tests, to"
            + " memory:");
  }

  /**
   * Looks through delegates and proxies. JDBC's own {@code unwrap} is not safe in general: a
   * routing source would answer with the current tenant's database, and each instance might get
   * another.
   */
  private static BeanWrapper innermost(Object source) {
    var bean = new BeanWrapperImpl(source);
    Object inner =
        isEmbedded(source) ? unwrap((DataSource) source) : AopProxyUtils.getSingletonTarget(source);
    inner = inner != null ? inner : read(bean, "targetDataSource", "realDataSource", "dataSource");
    return inner instanceof DataSource && inner != source ? innermost(inner) : bean;
  }

  /** Whether it is the database that Spring makes for a test, which has no getters. */
  private static boolean isEmbedded(Object source) {
    return ClassUtils.getAllInterfacesAsSet(source).stream()
        .anyMatch(
            type ->
                type.getName()
                    .equals("org.springframework.jdbc.datasource.embedded.EmbeddedDatabase"));
  }

  private static DataSource unwrap(DataSource source) {
    try {
      return source.unwrap(DataSource.class);
    } catch (SQLException error) {
      throw new IllegalStateException(error);
    }
  }

  /** PostgreSQL's driver lets the URL override its properties. */
  private static String postgres(String url, BeanWrapper source) {
    return StoreUrl.append(
        StoreUrl.prepend(url, properties(source)),
        "schema",
        read(source, "schema", "defaultSchema"));
  }

  /** MySQL's does the opposite. Tickmint refuses a catalog that is not the URL's database. */
  private static String mysql(String url, BeanWrapper source) {
    return StoreUrl.append(
        StoreUrl.append(url, properties(source)),
        "database",
        read(source, "catalog", "defaultCatalog"));
  }

  /** What the source hands to the driver beside the URL, such as the settings of TLS. */
  private static Map<Object, Object> properties(BeanWrapper source) {
    var all = new LinkedHashMap<Object, Object>();
    all.put("user", read(source, "username", "user"));
    all.put("password", read(source, "password"));
    if (read(
            source,
            "dataSourceProperties",
            "connectProperties",
            "dbProperties",
            "connectionProperties")
        instanceof Map<?, ?> more) {
      all.putAll(more);
    }
    return all;
  }

  /** The first of these properties that is set. Each pool has its own names for them. */
  private static Object read(BeanWrapper source, String... names) {
    for (String name : names) {
      Object value = source.isReadableProperty(name) ? source.getPropertyValue(name) : null;
      if (value != null) {
        return value;
      }
    }
    return null;
  }

  private static Store memoryStore() {
    var marks = new HashMap<String, Long>();
    return (key, floor, count, limit) -> {
      synchronized (marks) {
        long mark = marks.getOrDefault(key, 0L);
        long start = Math.max(mark, floor);
        if (start <= limit - count) {
          marks.put(key, start + count);
        }
        return mark;
      }
    };
  }
}

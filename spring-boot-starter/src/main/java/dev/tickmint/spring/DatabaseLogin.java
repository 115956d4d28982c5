package dev.tickmint.spring;

import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import javax.sql.DataSource;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.util.ClassUtils;

/**
 * How a {@link DataSource} connects, as read from its settings.
 *
 * @param properties what it hands to the driver beside the URL: the login, and such as the settings
 *     of TLS
 * @param schema the schema that it switches to, or null
 * @param catalog the catalog that it switches to, or null
 */
record DatabaseLogin(String url, Map<Object, Object> properties, Object schema, Object catalog) {
  /**
   * The sources that show all their settings, and where each keeps the driver's properties. Another
   * may have a URL too, but could verify a certificate or choose a database in a way that is
   * hidden.
   */
  private static final Map<String, String> KNOWN =
      Map.of(
          "com.zaxxer.hikari.HikariConfig", "dataSourceProperties",
          "org.apache.tomcat.jdbc.pool.PoolProperties", "dbProperties",
          "org.apache.commons.dbcp2.BasicDataSource", "connectionProperties",
          "com.alibaba.druid.pool.DruidAbstractDataSource", "connectProperties",
          "org.springframework.jdbc.datasource.AbstractDriverBasedDataSource",
              "connectionProperties");

  static Optional<DatabaseLogin> of(DataSource given) {
    Object source = innermost(given);
    var field = KNOWN.entrySet().stream().filter(each -> isA(source, each.getKey())).findAny();
    if (field.isEmpty() || !(read(source, "jdbcUrl", "url") instanceof String url)) {
      return Optional.empty();
    }
    var properties = new LinkedHashMap<Object, Object>();
    properties.put("user", read(source, "username"));
    properties.put("password", read(source, "password"));
    // DBCP has no getter for them.
    if (new DirectFieldAccessor(source).getPropertyValue(field.get().getValue())
        instanceof Map<?, ?> more) {
      properties.putAll(more);
    }
    return Optional.of(
        new DatabaseLogin(
            url.strip(),
            properties,
            read(source, "schema", "defaultSchema"),
            read(source, "catalog", "defaultCatalog")));
  }

  /**
   * Looks through delegates and proxies. JDBC's own {@code unwrap} is not safe in general: a
   * routing source would answer with the current tenant's database, and each instance might get
   * another.
   */
  private static Object innermost(Object source) {
    Object inner = AopProxyUtils.getSingletonTarget(source);
    if (inner == null) {
      inner =
          isA(source, "org.springframework.jdbc.datasource.embedded.EmbeddedDatabase")
              ? unwrap((DataSource) source)
              : read(source, "targetDataSource", "realDataSource", "dataSource", "poolProperties");
    }
    return inner == null || inner == source ? source : innermost(inner);
  }

  private static DataSource unwrap(DataSource source) {
    try {
      return source.unwrap(DataSource.class);
    } catch (SQLException error) {
      throw new IllegalStateException(error);
    }
  }

  private static boolean isA(Object source, String name) {
    var loader = source.getClass().getClassLoader();
    return ClassUtils.isPresent(name, loader)
        && ClassUtils.resolveClassName(name, loader).isInstance(source);
  }

  /** The first of these properties that is set. Each pool has its own names for them. */
  private static Object read(Object source, String... names) {
    var bean = new BeanWrapperImpl(source);
    for (String name : names) {
      Object value = bean.isReadableProperty(name) ? bean.getPropertyValue(name) : null;
      if (value != null) {
        return value;
      }
    }
    return null;
  }

  /** The URL and the properties may hold a password. */
  @Override
  public String toString() {
    return url.replaceFirst("(?s)^(\\w*:?[\\w-]*).*", "$1:...");
  }
}

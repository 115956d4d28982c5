package dev.tickmint.spring;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.OptionalLong;

/**
 * The table of {@link InvoiceNumbers}, which the helpers for Django and SQLAlchemy share. A
 * period's row has its first number as the key.
 */
record InvoiceCounter(String table) {
  private static final String INSERT = "INSERT INTO %1$s (first_number, last_serial) VALUES (?, 1)";
  private static final String UPDATE =
      "UPDATE %1$s SET last_serial = last_serial + 1 WHERE first_number = ?";
  private static final String SELECT = "SELECT last_serial FROM %1$s WHERE first_number = ?";
  private static final String ON_CONFLICT =
      INSERT + " ON CONFLICT (first_number) DO UPDATE SET last_serial = %1$s.last_serial + 1";
  private static final String ON_DUPLICATE =
      INSERT + " ON DUPLICATE KEY UPDATE last_serial = last_serial + 1";
  private static final String LOCK_NAME =
      "CONCAT('tickmint ', CRC32(CONCAT_WS(' ', DATABASE(), ?)))";

  InvoiceCounter {
    if (!table.matches("\\w+(\\.\\w+)?")) {
      throw new IllegalArgumentException(
          "The name of the invoices' table must be letters, digits and _, with or without a"
              + " schema");
    }
  }

  /** Returns the period's next serial. Its row stays locked until the transaction ends. */
  long raise(Connection connection, String first) throws SQLException {
    switch (connection.getMetaData().getDatabaseProductName()) {
      case "PostgreSQL", "SQLite" -> change(connection, ON_CONFLICT, first);
      case "MySQL", "MariaDB" -> raiseInMysql(connection, first);
      default -> {
        if (change(connection, UPDATE, first) == 0) {
          insert(connection, first);
        }
      }
    }
    return read(connection, SELECT, first).orElseThrow();
  }

  /**
   * InnoDB deadlocks all who wait for a new row if its insert is rolled back. So until the row is
   * there, they queue for a named lock, and only one waits for the row.
   */
  private void raiseInMysql(Connection connection, String first) throws SQLException {
    if (read(connection, SELECT, first).isPresent()) {
      change(connection, ON_DUPLICATE, first);
      return;
    }
    read(connection, "SELECT GET_LOCK(" + LOCK_NAME + ", @@innodb_lock_wait_timeout)", first);
    try {
      change(connection, ON_DUPLICATE, first);
    } finally {
      read(connection, "SELECT RELEASE_LOCK(" + LOCK_NAME + ")", first);
    }
  }

  private OptionalLong read(Connection connection, String sql, String first) throws SQLException {
    try (var statement = connection.prepareStatement(sql.formatted(table))) {
      statement.setString(1, first);
      try (var row = statement.executeQuery()) {
        return row.next() ? OptionalLong.of(row.getLong(1)) : OptionalLong.empty();
      }
    }
  }

  private void insert(Connection connection, String first) throws SQLException {
    try {
      change(connection, INSERT, first);
    } catch (SQLException error) {
      // Class 23 means that another transaction has begun the period.
      if (!String.valueOf(error.getSQLState()).startsWith("23")
          || change(connection, UPDATE, first) == 0) {
        throw error;
      }
    }
  }

  private int change(Connection connection, String sql, String first) throws SQLException {
    try (var statement = connection.prepareStatement(sql.formatted(table))) {
      statement.setString(1, first);
      return statement.executeUpdate();
    }
  }
}

import dev.tickmint.Store;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;

/**
 * A store on any SQL database, by compare-and-set. The source must give connections of their own,
 * not the one of the application's transaction, and the names must compare case-sensitively.
 */
public final class JdbcStore implements Store {
  public static final String TABLE =
      "CREATE TABLE id_marks (name VARCHAR(255) PRIMARY KEY, mark BIGINT NOT NULL)";

  private final DataSource source;

  public JdbcStore(DataSource source) {
    this.source = source;
  }

  @Override
  public long reserve(String key, long floor, long count, long limit) throws SQLException {
    try (Connection connection = source.getConnection();
        var select = connection.prepareStatement("SELECT mark FROM id_marks WHERE name = ?");
        var update =
            connection.prepareStatement(
                "UPDATE id_marks SET mark = ? WHERE name = ? AND mark = ?")) {
      connection.setAutoCommit(true);
      select.setString(1, key);
      while (true) {
        long mark;
        try (var row = select.executeQuery()) {
          if (!row.next()) {
            insert(connection, key);
            continue;
          }
          mark = row.getLong(1);
        }
        long start = Math.max(mark, floor);
        if (start > limit - count || start + count == mark) {
          return mark;
        }
        update.setLong(1, start + count);
        update.setString(2, key);
        update.setLong(3, mark);
        if (update.executeUpdate() == 1) {
          return mark;
        }
      }
    }
  }

  private static void insert(Connection connection, String key) throws SQLException {
    try (var insert = connection.prepareStatement("INSERT INTO id_marks VALUES (?, 0)")) {
      insert.setString(1, key);
      insert.executeUpdate();
    } catch (SQLException error) {
      // Class 23 means that another client was first.
      if (error.getSQLState() == null || !error.getSQLState().startsWith("23")) {
        throw error;
      }
    }
  }
}

package io.kbguard.engines.mysql;

import com.google.common.base.Strings;
import io.kbguard.ensemble.probe.ClientWarmUp;
import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.Login;
import io.kbguard.ensemble.probe.MemberReports;
import io.kbguard.ensemble.probe.ProbeRun;
import io.kbguard.ensemble.probe.ProbeSocket;
import io.kbguard.ensemble.probe.UnusableReplyException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.Driver;

/**
 * A connection by MariaDB's driver, which serves MySQL too. It follows no redirect, and sends no
 * file.
 */
final class SqlConnection {
  static final ClientWarmUp WARM_UP = new ClientWarmUp(SqlConnection::warmUp);

  /** The driver is handed a socket that is open, and never looks this name up. */
  private static final String URL = "jdbc:mariadb://member.invalid/";

  private static final int MOST = 4 << 20;
  private static final Set<Integer> ACCESS_DENIED = Set.of(1044, 1045, 1130, 1142, 1227, 1698);

  private final Endpoint endpoint;
  private final ProbeSocket socket;
  private final Connection connection;

  /** Queries that make up one report. */
  interface Queries<R> {
    R put(SqlConnection server) throws IOException;
  }

  private SqlConnection(ProbeRun run, Endpoint endpoint) throws IOException {
    this.endpoint = endpoint;
    socket = ProbeSocket.open(run, endpoint, MOST);
    Login login = endpoint.login().orElse(new Login("root", ""));
    Properties settings = new Properties();
    settings.putAll(
        Map.of(
            "user",
            login.user(),
            "password",
            login.password(),
            "socketFactory",
            OpenSocketFactory.class.getName(),
            "connectTimeout",
            String.valueOf(run.millisLeft()),
            "socketTimeout",
            String.valueOf(run.millisLeft()),
            "restrictedAuth",
            "mysql_native_password,caching_sha2_password,client_ed25519",
            "allowPublicKeyRetrieval",
            "true",
            "allowLocalInfile",
            "false",
            "permitRedirect",
            "false"));
    endpoint
        .tls()
        .ifPresent(
            tls ->
                settings.putAll(
                    Map.of("sslMode", "verify-ca", "serverSslCert", tls.authorities())));
    OpenSocketFactory.NEXT.set(socket);
    try {
      connection = Driver.connect(Configuration.parse(URL, settings));
    } catch (SQLException e) {
      throw failure(endpoint, e);
    } finally {
      OpenSocketFactory.NEXT.remove();
    }
  }

  /**
   * Opens a session that puts the same queries each time. It says goodbye, or the server would log
   * it.
   */
  static <R> MemberReports.Connector<R> asking(ProbeRun run, Queries<R> queries) {
    return endpoint -> {
      SqlConnection server = new SqlConnection(run, endpoint);
      return new MemberReports.Session<>() {
        @Override
        public R report() throws IOException {
          return queries.put(server);
        }

        @Override
        public void close() throws IOException {
          try {
            server.connection.close();
          } catch (SQLException e) {
            throw failure(endpoint, e);
          }
        }
      };
    };
  }

  /** Returns each row by its columns' names, in small letters. A null is an empty text. */
  List<Map<String, String>> rows(String query) throws IOException {
    socket.expectReply();
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(query)) {
      List<Map<String, String>> rows = new ArrayList<>();
      while (result.next()) {
        Map<String, String> row = new HashMap<>();
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
          row.put(
              result.getMetaData().getColumnLabel(column).toLowerCase(Locale.ROOT),
              Strings.nullToEmpty(result.getString(column)));
        }
        rows.add(row);
      }
      return rows;
    } catch (SQLException e) {
      throw failure(endpoint, e);
    }
  }

  /** Returns the result of {@code SHOW STATUS} or {@code SHOW VARIABLES}. */
  Map<String, String> variables(String query) throws IOException {
    Map<String, String> values = new HashMap<>();
    rows(query)
        .forEach(
            row ->
                values.put(row.getOrDefault("variable_name", ""), row.getOrDefault("value", "")));
    return values;
  }

  private static IOException failure(Endpoint endpoint, SQLException e) {
    if (ACCESS_DENIED.contains(e.getErrorCode())) {
      return UnusableReplyException.refusedLogin(endpoint);
    }
    return e.getErrorCode() > 0 && e.getCause() == null
        ? new UnusableReplyException("it answers with the error " + e.getErrorCode())
        : new IOException(e);
  }

  /** The server speaks first, so the port that hangs up is waited for only briefly. */
  private static void warmUp(InetSocketAddress address) throws IOException {
    // The driver would log each error with the server's own words.
    System.setProperty("mariadb.logging.disable", "true");
    try (ProbeRun run = new ProbeRun(Duration.ofMillis(1))) {
      new SqlConnection(run, new Endpoint("", address.getHostString(), address.getPort())).rows("");
    }
  }
}

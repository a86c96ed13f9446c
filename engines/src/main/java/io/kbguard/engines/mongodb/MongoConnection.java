package io.kbguard.engines.mongodb;

import com.mongodb.MongoClientSettings;
import com.mongodb.MongoCredential;
import com.mongodb.MongoSecurityException;
import com.mongodb.MongoServerException;
import com.mongodb.ServerAddress;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.connection.ClusterConnectionMode;
import com.mongodb.connection.ServerMonitoringMode;
import com.mongodb.event.ServerDescriptionChangedEvent;
import com.mongodb.event.ServerListener;
import io.kbguard.ensemble.probe.ClientWarmUp;
import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.Login;
import io.kbguard.ensemble.probe.ProbeRun;
import io.kbguard.ensemble.probe.UnusableReplyException;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.bson.Document;

/** MongoDB's driver, held to one server. It logs in only for a command that needs that. */
final class MongoConnection implements Closeable {
  static final ClientWarmUp WARM_UP = new ClientWarmUp(MongoConnection::warmUp);
  private static final int UNAUTHORIZED = 13;

  private final ProbeRun run;
  private final Endpoint endpoint;
  private MongoClient client;
  private boolean loggedIn;

  MongoConnection(ProbeRun run, Endpoint endpoint) throws IOException, InterruptedException {
    this.run = run;
    this.endpoint = endpoint;
    client = connect(run, endpoint, Optional.empty());
  }

  /** The driver would try until its time is up, so its first heartbeat decides. */
  private static MongoClient connect(ProbeRun run, Endpoint endpoint, Optional<Login> login)
      throws IOException, InterruptedException {
    CompletableFuture<Optional<Throwable>> heartbeat = new CompletableFuture<>();
    ServerListener listener =
        new ServerListener() {
          @Override
          public void serverDescriptionChanged(ServerDescriptionChangedEvent event) {
            heartbeat.complete(Optional.ofNullable(event.getNewDescription().getException()));
          }
        };
    MongoClient client = MongoClients.create(settings(run, endpoint, login, listener));
    run.closeAtEnd(client);
    try {
      Optional<Throwable> failure = heartbeat.get();
      if (failure.isPresent()) {
        throw new IOException(failure.get());
      }
    } catch (ExecutionException e) {
      throw new IllegalStateException(e);
    }
    return client;
  }

  private static MongoClientSettings settings(
      ProbeRun run, Endpoint endpoint, Optional<Login> login, ServerListener listener)
      throws IOException {

    String name =
        endpoint.tls().flatMap(tls -> tls.nameInPlaceOf(endpoint.host())).orElse(endpoint.host());
    // The driver checks the certificate against the name that the address carries.
    List<InetAddress> address =
        List.of(
            InetAddress.getByAddress(name, InetAddress.getByName(endpoint.host()).getAddress()));
    int millis = run.millisLeft();
    MongoClientSettings.Builder settings =
        MongoClientSettings.builder()
            .applicationName("kbguard")
            .inetAddressResolver(host -> address)
            .retryReads(false)
            .applyToClusterSettings(
                cluster ->
                    cluster
                        .hosts(List.of(new ServerAddress(name, endpoint.port())))
                        .mode(ClusterConnectionMode.SINGLE)
                        .serverSelectionTimeout(millis, TimeUnit.MILLISECONDS))
            .applyToServerSettings(
                server ->
                    server
                        .serverMonitoringMode(ServerMonitoringMode.POLL)
                        .addServerListener(listener))
            .applyToSocketSettings(
                socket ->
                    socket
                        .connectTimeout(millis, TimeUnit.MILLISECONDS)
                        .readTimeout(millis, TimeUnit.MILLISECONDS));
    endpoint
        .tls()
        .ifPresent(
            tls -> settings.applyToSslSettings(ssl -> ssl.enabled(true).context(tls.context())));
    login.ifPresent(
        each ->
            settings.credential(
                MongoCredential.createCredential(
                    each.user(), "admin", each.password().toCharArray())));
    return settings.build();
  }

  Document command(String name) throws IOException, InterruptedException {
    return read(client -> client.getDatabase("admin").runCommand(new Document(name, 1)));
  }

  <T> T read(Function<MongoClient, T> question) throws IOException, InterruptedException {
    try {
      return question.apply(client);
    } catch (MongoSecurityException e) {
      throw UnusableReplyException.refusedLogin(endpoint);
    } catch (MongoServerException e) {
      if (e.getCode() != UNAUTHORIZED) {
        throw new UnusableReplyException("it answers with the error " + e.getCode());
      }
      if (loggedIn || endpoint.login().isEmpty()) {
        throw UnusableReplyException.refusedLogin(endpoint);
      }
      client.close();
      client = connect(run, endpoint, endpoint.login());
      loggedIn = true;
      return read(question);
    }
  }

  private static void warmUp(InetSocketAddress address) throws IOException, InterruptedException {
    try (ProbeRun run = new ProbeRun(Duration.ofSeconds(10))) {
      new MongoConnection(run, new Endpoint("", address.getHostString(), address.getPort()))
          .close();
    }
  }

  @Override
  public void close() {
    client.close();
  }
}

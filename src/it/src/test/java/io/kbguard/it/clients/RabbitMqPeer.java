package io.kbguard.it.clients;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kbguard.it.harness.Json;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.HashSet;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Keys are the messages of one quorum queue, which it reaches through the management API. */
public final class RabbitMqPeer implements Peer {
  private static final int BATCH = 50;
  private static final String QUEUE = "queues/%2F/ledger";
  private static final HttpClient HTTP =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .connectTimeout(Duration.ofSeconds(1))
          .build();

  private final String address;
  private final String login;
  private final Set<String> taken = new HashSet<>();

  public RabbitMqPeer(String address, String user, String password) {
    this.address = address;
    this.login = Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
  }

  /** Creates the queue, on all nodes that are members now. */
  public void declare() throws IOException {
    send("PUT", QUEUE, "{durable: true, arguments: {x-queue-type: quorum}}");
  }

  /** A queue gives no position, so the receipt has none. */
  @Override
  public Receipt write(String key) throws IOException {
    String message =
        "{properties: {delivery_mode: 2}, routing_key: ledger, payload: '%s', payload_encoding:"
            + " string}";
    if (!send("POST", "exchanges/%2F/amq.default/publish", message.formatted(key))
        .path("routed")
        .asBoolean()) {
      throw new IOException("there is no queue");
    }
    return new Receipt("", 0);
  }

  /** Takes the messages off the queue, and returns all that this client has ever taken. */
  @Override
  public Set<String> keys() throws IOException {
    JsonNode batch;
    do {
      batch =
          send(
              "POST",
              QUEUE + "/get",
              "{count: %d, ackmode: ack_requeue_false, encoding: auto}".formatted(BATCH));
      batch.forEach(message -> taken.add(message.get("payload").asString()));
    } while (batch.size() == BATCH);
    return Set.copyOf(taken);
  }

  /** Returns the nodes, each as running or down. */
  @Override
  public Map<String, String> members() throws IOException {
    return send("GET", "nodes", "{}")
        .valueStream()
        .collect(
            Collectors.toMap(
                node -> node.get("name").asString().split("@")[1],
                node -> node.path("running").asBoolean() ? "running" : "down"));
  }

  @Override
  public OptionalLong leads() {
    return OptionalLong.empty();
  }

  private JsonNode send(String method, String path, String yaml) throws IOException {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://" + address + ":15672/api/" + path))
            .timeout(Duration.ofSeconds(30))
            .header("Authorization", "Basic " + login)
            .header("Content-Type", "application/json")
            .method(method, HttpRequest.BodyPublishers.ofString(Json.yaml("%s", yaml).toString()))
            .build();
    try {
      HttpResponse<String> response = HTTP.send(request, HttpResponse.BodyHandlers.ofString());
      if (response.statusCode() / 100 != 2) {
        throw new IOException(address + ": " + response.statusCode() + " " + response.body());
      }
      return JsonMapper.shared().readTree(response.body());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException(e);
    }
  }

  @Override
  public void close() {}
}

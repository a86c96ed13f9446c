package io.kbguard.it.clients;

import java.io.IOException;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** Keys are the messages of one quorum queue, which it reaches through the management API. */
public final class RabbitMqPeer implements Peer {
  private static final int BATCH = 50;
  private static final String QUEUE = "queues/%2F/ledger";

  private final Http http;
  private final Set<String> taken = new HashSet<>();

  public RabbitMqPeer(String address, String user, String password) {
    http = new Http(address + ":15672", Optional.of(user + ":" + password));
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
    return send("GET", "nodes", "")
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
    return http.call(method, "/api/" + path, yaml);
  }

  @Override
  public void close() {}
}

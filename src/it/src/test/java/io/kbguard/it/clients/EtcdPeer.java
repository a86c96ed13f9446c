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
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Talks to etcd's JSON gateway. */
public record EtcdPeer(HttpClient http, String url) implements Peer {
  @Override
  public Receipt write(String key) throws IOException {
    JsonNode header = post("kv/put", Map.of("key", encode("k" + key))).get("header");
    return new Receipt(
        header.get("cluster_id").asString(), Long.parseLong(header.get("revision").asString()));
  }

  @Override
  public Set<String> keys() throws IOException {
    return post("kv/range", Map.of("key", encode("k"), "range_end", encode("l")))
        .path("kvs")
        .valueStream()
        .map(
            entry ->
                new String(Base64.getDecoder().decode(entry.get("key").asString()), UTF_8)
                    .substring(1))
        .collect(Collectors.toSet());
  }

  @Override
  public Map<String, String> members() throws IOException {
    return post("cluster/member/list", Map.of())
        .path("members")
        .valueStream()
        .collect(
            Collectors.toMap(
                m -> URI.create(m.at("/peerURLs/0").asString()).getHost(),
                m -> m.has("isLearner") ? "learner" : "voter"));
  }

  @Override
  public OptionalLong leads() throws IOException {
    JsonNode status = post("maintenance/status", Map.of());
    return status.path("leader").equals(status.at("/header/member_id"))
        ? OptionalLong.of(Long.parseLong(status.get("raftTerm").asString()))
        : OptionalLong.empty();
  }

  private JsonNode post(String path, Map<String, String> body) throws IOException {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url + "/v3/" + path))
            .timeout(Duration.ofSeconds(3))
            .POST(HttpRequest.BodyPublishers.ofString(Json.tree(body).toString()))
            .build();
    try {
      HttpResponse<String> response = http.send(request, HttpResponse.BodyHandlers.ofString());
      if (response.statusCode() != 200) {
        throw new IOException(url + ": " + response.body());
      }
      return JsonMapper.shared().readTree(response.body());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException(e);
    }
  }

  private static String encode(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
  }

  @Override
  public void close() {}
}

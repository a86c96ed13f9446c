package io.kbguard.it.databases;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.Optional;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The tests' own requests to an engine that speaks JSON over HTTP. */
record Http(String address, Optional<String> user) {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .connectTimeout(Duration.ofSeconds(2))
          .build();

  /** Sends YAML as JSON, and returns the reply of a success. */
  JsonNode send(String method, String path, String body) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create("http://" + address + path))
            .timeout(Duration.ofSeconds(20))
            .header("Content-Type", "application/json")
            .method(
                method,
                HttpRequest.BodyPublishers.ofString(
                    body.isEmpty()
                        ? ""
                        : JsonMapper.shared().writeValueAsString(new Yaml().load(body))));
    user.map(
            name ->
                Base64.getEncoder().encodeToString((name + ":" + Servers.PASSWORD).getBytes(UTF_8)))
        .ifPresent(pair -> request.header("Authorization", "Basic " + pair));
    HttpResponse<String> reply =
        CLIENT.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
    if (reply.statusCode() / 100 != 2) {
      throw new IllegalStateException(
          method + " " + path + ": " + reply.statusCode() + " " + reply.body());
    }
    return JsonMapper.shared().readTree(reply.body());
  }

  JsonNode get(String path) {
    return send("GET", path, "");
  }
}

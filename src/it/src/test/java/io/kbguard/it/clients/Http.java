package io.kbguard.it.clients;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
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

/**
 * The tests' own requests to an engine that speaks JSON over HTTP.
 *
 * @param login a user and a password, with a colon between them
 */
public record Http(String address, Optional<String> login) {
  public static final HttpClient CLIENT =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .connectTimeout(Duration.ofSeconds(2))
          .build();

  /** Sends YAML as JSON, and returns the reply of a success. */
  JsonNode call(String method, String path, String body) throws IOException {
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
    login
        .map(pair -> Base64.getEncoder().encodeToString(pair.getBytes(UTF_8)))
        .ifPresent(pair -> request.header("Authorization", "Basic " + pair));
    try {
      HttpResponse<String> reply =
          CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofString());
      if (reply.statusCode() / 100 != 2) {
        throw new IOException(method + " " + path + ": " + reply.statusCode() + " " + reply.body());
      }
      return JsonMapper.shared().readTree(reply.body());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException(e);
    }
  }

  /** The same for a request that is meant to succeed. */
  public JsonNode send(String method, String path, String body) {
    try {
      return call(method, path, body);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public JsonNode get(String path) {
    return send("GET", path, "");
  }
}

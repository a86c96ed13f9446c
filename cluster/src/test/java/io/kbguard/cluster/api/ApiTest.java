package io.kbguard.cluster.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Replies that a real API server gives only when something is broken, or very large. */
@Timeout(120)
class ApiTest {
  @TempDir Path folder;
  private HttpServer server;
  private Api api;

  private void serve(Duration replyTimeout, HttpHandler handler) throws IOException {
    server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext("/", handler);
    server.setExecutor(task -> new Thread(task).start());
    server.start();
    String kubeconfig =
        """
        current-context: c
        contexts: [{name: c, context: {cluster: c}}]
        clusters: [{name: c, cluster: {server: "http://127.0.0.1:%s"}}]
        """
            .formatted(server.getAddress().getPort());
    Path file = Files.writeString(folder.resolve("kubeconfig"), kubeconfig);
    api = new Api(Optional.of(file), Optional.empty(), replyTimeout);
  }

  private static void reply(HttpExchange exchange, String body) throws IOException {
    exchange.sendResponseHeaders(200, body.length());
    exchange.getResponseBody().write(body.getBytes(UTF_8));
    exchange.close();
  }

  @AfterEach
  void stop() {
    api.close();
    server.stop(0);
  }

  @Test
  void replyThatStallsAfterItsHeadersIsSilence() throws IOException {
    serve(
        Duration.ofMillis(100),
        exchange -> {
          exchange.sendResponseHeaders(200, 100);
          exchange.getResponseBody().write('{');
          exchange.getResponseBody().flush();
        });

    assertThatThrownBy(() -> api.get(Api.PODS, "db", "p"))
        .matches(ApiFailure::isSilence)
        .satisfies(e -> assertThat(ApiFailure.describe(e)).contains("does not reply in time"));
  }

  @Test
  void watchesAndAPatientClientOutwaitAnApiServerThatIsTooSlowForARequest() throws Exception {
    serve(
        Duration.ofMinutes(1),
        exchange -> {
          Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(5));
          reply(exchange, "{\"metadata\": {\"resourceVersion\": \"1\"}, \"items\": []}");
        });

    for (Informer<?> informer :
        List.of(
            api.watch(Api.PODS, Map.of()), api.watchOne(Api.SECRETS, "db", "s", json -> json))) {
      informer.synced().toCompletableFuture().get(30, TimeUnit.SECONDS);
    }
    try (Api patient = Api.patient(Optional.of(folder.resolve("kubeconfig")))) {
      assertThat(patient.listEverywhere(Api.DEFINITIONS, Map.of())).isEmpty();
    }
  }

  @Test
  void watchThatGetsNoAnswerBlamesTheApiServer() throws Exception {
    serve(Duration.ofMinutes(1), HttpExchange::close);

    Informer<?> informer = api.watch(Api.PODS, Map.of());
    while (!informer.hasFailed()) {
      Thread.sleep(20);
    }

    assertThat(informer.whyNotSynced().orElseThrow())
        .startsWith("cannot watch pods: the API server did not answer");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{\"data\": hunter2}", "data: [hunter2", "hunter2"})
  void damagedReplyIsNotQuoted(String body) throws IOException {
    serve(Duration.ofMinutes(1), exchange -> reply(exchange, body));

    assertThatThrownBy(() -> api.get(Api.SECRETS, "db", "s"))
        .isInstanceOf(KubernetesClientException.class)
        .satisfies(
            e ->
                assertThat(ApiFailure.describe(e))
                    .isEqualTo("its reply is not a Kubernetes object"));
  }

  @Test
  void listFollowsItsPagesWithItsSelectorAndNamesEachItemsKind() throws IOException {
    List<String> queries = new CopyOnWriteArrayList<>();
    serve(
        Duration.ofMinutes(1),
        exchange -> {
          queries.add(exchange.getRequestURI().getQuery());
          String page =
              "{\"metadata\": {\"continue\": \"%s\"}, \"items\": [{\"metadata\": {\"name\":"
                  + " \"%s\"}}]}";
          reply(
              exchange,
              queries.size() == 1 ? page.formatted("next", "a") : page.formatted("", "b"));
        });

    assertThat(api.listEverywhere(Api.PODS, Map.of("app", "db")))
        .map(
            pod ->
                pod.get("apiVersion").asString()
                    + " "
                    + pod.get("kind").asString()
                    + " "
                    + Api.nameOf(pod))
        .containsExactly("v1 Pod a", "v1 Pod b");
    assertThat(queries).allMatch(query -> query.contains("labelSelector=app=db"));
    assertThat(queries.get(1)).contains("continue=next");
  }
}

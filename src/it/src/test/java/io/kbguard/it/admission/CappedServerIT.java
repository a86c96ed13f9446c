package io.kbguard.it.admission;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.KbguardServer;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A server with a heap of 256 MB, and the documented role. */
@Timeout(120)
class CappedServerIT {
  private static final int AT_ONCE = 8;
  private static final Executor THREADS = task -> new Thread(task).start();
  private static KbguardServer server;

  @BeforeAll
  static void start() {
    ApiServer api = ApiServer.shared();
    server = KbguardServer.startCapped(api, Manual.kubeconfig(api, "capped"), "256m");
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  private static List<String> answersTo(String value) {
    String review =
        """
        {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {"uid": "1",
         "operation": "CREATE", "object": {"apiVersion": "apps.kubeblocks.io/v1",
         "kind": "ComponentDefinition", "metadata": {"name": "big"}, "spec": {"extra": %s,
         "lifecycleActions": {"memberJoin": {"preCondition": "Soon"}}}}}}
        """
            .formatted(value);
    List<CompletableFuture<HttpResponse<String>>> calls =
        Stream.generate(
                () ->
                    CompletableFuture.supplyAsync(() -> server.post("/validate", review), THREADS))
            .limit(AT_ONCE)
            .toList();
    return calls.stream()
        .map(CompletableFuture::join)
        .map(reply -> reply.statusCode() + " " + reply.body())
        .toList();
  }

  @Test
  void reviewsAtAndPastEachLimitGetAClearAnswerAndTheServerGoesOn() {
    assertThat(answersTo("[".repeat(100_000)))
        .allMatch(each -> each.matches("(?s)400 .*nested too deeply.*"));
    assertThat(answersTo("[" + "{},".repeat(400_000) + "{}]"))
        .allMatch(each -> each.matches("(?s)400 .*too many tokens.*"));
    for (String value :
        List.of("[" + "{},".repeat(240_000) + "{}]", '"' + "x".repeat(8_000_000) + '"')) {
      assertThat(answersTo(value))
          .allMatch(each -> each.contains("[precondition-invalid]") || each.contains("overloaded"));
      assertThat(new Templates(ApiServer.shared(), server, "after").review())
          .contains("[missing-template]");
    }
    assertThat(server.log()).doesNotContain("OutOfMemoryError", "Internal error");
  }
}

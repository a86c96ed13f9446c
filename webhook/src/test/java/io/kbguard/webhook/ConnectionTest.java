package io.kbguard.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.cluster.admission.Admission;
import io.kbguard.cluster.admission.AdmissionResponse;
import java.io.IOException;
import java.net.Socket;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.http.server.reactive.HttpHandler;

/** HTTP as it goes over one socket. A review named "slow" waits until the test lets it go. */
@Timeout(120)
class ConnectionTest {
  private static final Pattern LENGTH = Pattern.compile("(?i)content-length: (\\d+)");

  private final Semaphore entered = new Semaphore(0);
  private final CompletableFuture<AdmissionResponse> thaw = new CompletableFuture<>();
  private static final int ROOM = 10_000;
  private final ReviewScheduler scheduler = new ReviewScheduler("validate", 2, 2, ROOM);
  private final Metrics metrics = new Metrics(InstantSource.system());
  private volatile Callers callers = Callers.ANYONE;
  private volatile boolean stopping;
  @RegisterExtension final Listeners listeners = new Listeners();
  private Socket socket;

  @BeforeEach
  void connect() throws IOException {
    Admission admission =
        request -> {
          entered.release();
          return request.uid().equals("slow") ? thaw.join() : AdmissionResponse.ALLOWED;
        };
    ReviewHandler handler =
        new ReviewHandler(
            new Webhook("validate", admission, Optional::empty),
            scheduler,
            ReviewHandler.LastResort.HTTP_ERROR,
            path -> callers.expectedAt(path),
            metrics);
    HttpHandler routes = Routes.of(List.of(handler), Optional::empty, () -> stopping);
    socket = new Socket("127.0.0.1", listeners.serve(routes));
    socket.setSoTimeout(60_000);
  }

  @AfterEach
  void hangUp() throws IOException {
    thaw.complete(AdmissionResponse.ALLOWED);
    socket.close();
  }

  private static String body(String uid) {
    return """
    {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
     "request": {"uid": "%s", "operation": "DELETE"}}\
    """
        .formatted(uid);
  }

  private static String head(String... headers) {
    return "POST /validate?timeout=10s HTTP/1.1\r\nHost: here\r\n"
        + String.join("\r\n", headers)
        + "\r\n\r\n";
  }

  private static String review(String uid) {
    return head("Content-Length: " + body(uid).length()) + body(uid);
  }

  private void send(String text) throws IOException {
    socket.getOutputStream().write(text.getBytes(UTF_8));
  }

  private String answer() throws IOException {
    StringBuilder head = new StringBuilder();
    while (head.indexOf("\r\n\r\n") < 0) {
      int next = socket.getInputStream().read();
      assertThat(next).as("the byte after <%s>", head).isNotNegative();
      head.append((char) next);
    }
    Matcher length = LENGTH.matcher(head);
    int size = length.find() ? Integer.parseInt(length.group(1)) : 0;
    return head + new String(socket.getInputStream().readNBytes(size), UTF_8);
  }

  private void assertClosed() throws IOException {
    assertThat(socket.getInputStream().read()).isNegative();
  }

  @Test
  void oneConnectionCarriesManyReviewsAndThenAProbe() throws IOException {
    for (int each = 0; each < 200; each++) {
      send(review("u-" + each));
      assertThat(answer()).startsWith("HTTP/1.1 200").contains("\"u-" + each + "\"");
    }
    send("GET /readyz HTTP/1.1\r\nHost: here\r\n\r\n");
    assertThat(answer()).startsWith("HTTP/1.1 200").endsWith("ok\n");
  }

  @Test
  void strangerGets403BeforeSendingABody() throws IOException {
    callers = path -> Optional.empty();
    send(head("Content-Length: 1000"));

    assertThat(answer()).startsWith("HTTP/1.1 403").contains("only the API server");
    assertThat(metrics.scrape()).contains("reason=\"forbidden\",verdict=\"unchecked\"");
  }

  @Test
  void pathThatBecomesKnownAMomentLaterIsTaken() throws IOException {
    AtomicInteger asked = new AtomicInteger();
    callers =
        path -> asked.incrementAndGet() < 3 ? Optional.empty() : Callers.ANYONE.expectedAt(path);
    send(review("u").replace("/validate", "/validate/" + "t0".repeat(20)));

    assertThat(answer()).contains("\"allowed\":true");
  }

  @Test
  void requestThatItsPathIsNotForGets403() throws IOException {
    callers = path -> Optional.of(request -> false);
    send(review("u"));

    assertThat(answer()).startsWith("HTTP/1.1 403");
    assertThat(entered.availablePermits()).isZero();
  }

  @Test
  void chunksAreJoined() throws IOException {
    send(head("Transfer-Encoding: chunked"));
    for (String part : body("u").split("(?=,)")) {
      send("%x\r\n%s\r\n".formatted(part.length(), part));
    }
    send("0\r\n\r\n");
    assertThat(answer()).contains("\"allowed\":true");
  }

  @Test
  void brokenChunkGets400() throws IOException {
    send(head("Transfer-Encoding: chunked") + "many\r\n");
    assertThat(answer()).startsWith("HTTP/1.1 400");
    assertClosed();
  }

  @Test
  void bodyThatNeverEndsGets408AndGivesBackItsRoom() throws IOException {
    send(head("Content-Length: 1000") + "{");
    assertThat(answer()).startsWith("HTTP/1.1 408").contains("within 10 s");
    assertClosed();
    assertThat(Listeners.occupy(scheduler, ROOM)).isPresent();
  }

  @Test
  void clientThatHangsUpGivesBackItsRoom() throws IOException, InterruptedException {
    send(review("slow"));
    entered.acquireUninterruptibly();
    assertThat(Listeners.occupy(scheduler, ROOM)).isEmpty();
    socket.close();
    while (Listeners.occupy(scheduler, ROOM).isEmpty()) {
      Thread.sleep(10);
    }
  }

  @Test
  void serverThatStopsAnswersAndAsksTheCallerToDialAgain() throws IOException {
    send(review("slow"));
    entered.acquireUninterruptibly();
    stopping = true;
    thaw.complete(AdmissionResponse.ALLOWED);

    assertThat(answer()).contains("\"allowed\":true").containsIgnoringCase("connection: close");
    assertClosed();
  }
}

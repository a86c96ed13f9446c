package io.kbguard.cluster.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import tools.jackson.databind.JsonNode;

/** Each run of a key other than the first, empty one waits until the test gives it its result. */
@Timeout(60)
class ControllerTest implements Reconciler {
  private final BlockingQueue<String> begun = new LinkedBlockingQueue<>();
  private final Map<String, BlockingQueue<Optional<Instant>>> results =
      Map.of("a", new LinkedBlockingQueue<>(), "b", new LinkedBlockingQueue<>());
  private final Controller controller = new Controller(this);

  @Override
  public List<Informer<JsonNode>> informers() {
    return List.of();
  }

  @Override
  public int threads() {
    return 2;
  }

  @Override
  public Instant reconcile(String key) throws IOException, InterruptedException {
    if (key.equals(ALL)) {
      return Instant.MAX;
    }
    begun.add(key);
    return results.get(key).take().orElseThrow(() -> new IOException("it failed"));
  }

  @AfterEach
  void stop() {
    controller.close();
  }

  private void begin(String key) throws InterruptedException {
    controller.enqueue(key);
    assertThat(begun.take()).isEqualTo(key);
  }

  @Test
  void changeDuringARunWaitsForItAndHoldsUpNoOtherKey() throws InterruptedException {
    begin("a");
    controller.enqueue("a");
    begin("b");
    assertThat(begun).isEmpty();

    results.get("a").add(Optional.of(Instant.MAX));

    assertThat(begun.take()).isEqualTo("a");
  }

  @Test
  void keyComesBackAfterAFailureAndWhenItAsksTo() throws InterruptedException {
    begin("a");
    results.get("a").add(Optional.empty());
    assertThat(begun.take()).isEqualTo("a");

    results.get("a").add(Optional.of(Instant.MIN));
    assertThat(begun.take()).isEqualTo("a");
  }

  @Test
  void changeDoesNotWaitForATimeThatWasAskedFor() throws InterruptedException {
    results.get("a").add(Optional.of(Instant.now().plusSeconds(3600)));
    begin("a");
    begin("b");

    begin("a");
  }
}

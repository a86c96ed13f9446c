package io.kbguard.cluster;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Informable;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/**
 * An informer that is started again after a failure, and whose objects are converted once for each
 * revision.
 */
public final class Watched<T> implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Watched.class);
  private static final Duration RETRY = Duration.ofSeconds(3);

  private record Converted<T>(String revision, T value) {}

  private final String title;
  private final KubernetesClient client;
  private final Supplier<Informable<? extends HasMetadata>> source;
  private final Function<JsonNode, T> converter;
  private Map<String, Converted<T>> converted = Map.of();
  private @Nullable SharedIndexInformer<? extends HasMetadata> informer;
  private Instant nextTry = Instant.MIN;
  private volatile String failure = "";

  /** {@code title} names the objects in messages. */
  public Watched(
      String title,
      KubernetesClient client,
      Supplier<Informable<? extends HasMetadata>> source,
      Function<JsonNode, T> converter) {
    this.title = title;
    this.client = client;
    this.source = source;
    this.converter = converter;
  }

  /** Starts the informer unless it runs. It does not wait. */
  @SuppressWarnings("FutureReturnValueIgnored") // The callback deals with a failure.
  public synchronized void keepRunning() {
    if ((informer != null && !informer.stopped().toCompletableFuture().isDone())
        || Instant.now().isBefore(nextTry)) {
      return;
    }
    nextTry = Instant.now().plus(RETRY);
    SharedIndexInformer<? extends HasMetadata> started = source.get().runnableInformer(0);
    informer = started;

    started
        .start()
        .whenComplete(
            (done, problem) -> {
              noteFailure(problem == null ? "" : cause(problem));
              if (problem != null) {
                started.stop();
              }
            });
  }

  private void noteFailure(String cause) {
    if (!cause.isEmpty() && !cause.equals(failure)) {
      LOG.warn("Cannot watch {}: {}", title, cause);
    }
    failure = cause;
  }

  private static String cause(Throwable problem) {
    return problem instanceof CompletionException && problem.getCause() != null
        ? cause(problem.getCause())
        : String.valueOf(problem.getMessage());
  }

  public boolean hasFailed() {
    return !failure.isEmpty();
  }

  public synchronized Optional<String> whyNotSynced() {
    return informer != null && informer.hasSynced()
        ? Optional.empty()
        : Optional.of(
            hasFailed() ? "cannot watch " + title + ": " + failure : "still reading " + title);
  }

  public synchronized List<T> items() {
    Map<String, Converted<T>> current = new LinkedHashMap<>();
    for (HasMetadata item :
        informer == null ? List.<HasMetadata>of() : informer.getStore().list()) {
      String revision = item.getMetadata().getResourceVersion();
      Converted<T> known = converted.get(item.getMetadata().getUid());
      if (known == null || !known.revision().equals(revision)) {
        known =
            new Converted<>(
                revision,
                converter.apply(
                    client.getKubernetesSerialization().convertValue(item, JsonNode.class)));
      }
      current.put(item.getMetadata().getUid(), known);
    }
    converted = current;
    return current.values().stream().map(Converted::value).toList();
  }

  @Override
  public synchronized void close() {
    if (informer != null) {
      informer.stop();
      informer = null;
    }
  }
}

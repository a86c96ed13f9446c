package io.kbguard.cluster.api;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import io.fabric8.kubernetes.client.informers.cache.ReducedStateItemStore;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A running informer that keeps each object only in the form that its readers want. It tries again
 * after any failure, and stops with its {@link Api}.
 */
public final class Informer<T> implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Informer.class);

  private final String title;
  private final SharedIndexInformer<GenericKubernetesResource> informer;
  private final Function<GenericKubernetesResource, T> converter;
  private final NavigableMap<String, T> items = new ConcurrentSkipListMap<>();
  private final List<Consumer<T>> handlers = new CopyOnWriteArrayList<>();
  private final CompletableFuture<Boolean> synced = new CompletableFuture<>();
  private volatile String failure = "";

  /** {@code title} names the objects in messages. */
  @SuppressWarnings("FutureReturnValueIgnored") // The exception handler hears of a failure.
  Informer(
      String title,
      SharedIndexInformer<GenericKubernetesResource> informer,
      KubernetesSerialization serialization,
      Function<GenericKubernetesResource, T> converter) {
    this.title = title;
    this.informer = informer;
    this.converter = converter;
    informer
        .removeNamespaceIndex()
        .itemStore(
            new ReducedStateItemStore<>(
                ReducedStateItemStore.NAME_KEY_STATE,
                GenericKubernetesResource.class,
                serialization))
        .addEventHandler(new Changes())
        .exceptionHandler((started, problem) -> retryAfter(problem))
        .start()
        .thenRun(() -> failure = "");
  }

  private boolean retryAfter(Throwable problem) {
    String cause = ApiFailure.describeWatch(problem);
    if (!cause.equals(failure)) {
      LOG.warn("Cannot watch {}: {}", title, cause);
    }
    failure = cause;
    return true;
  }

  /**
   * Calls a handler after each change, with the new object or the deleted one. It must not block.
   */
  public void onChange(Consumer<T> handler) {
    handlers.add(handler);
  }

  /** Completes once {@link #items} has held a whole list. */
  public CompletionStage<?> synced() {
    return synced.minimalCompletionStage();
  }

  public boolean hasFailed() {
    return !failure.isEmpty();
  }

  public Optional<String> whyNotSynced() {
    return synced.isDone()
        ? Optional.empty()
        : Optional.of(
            hasFailed() ? "cannot watch " + title + ": " + failure : "still reading " + title);
  }

  /** Returns the objects, by namespace and name. */
  public List<T> items() {
    return List.copyOf(items.values());
  }

  /** A key is {@code NAMESPACE/NAME}, or the name alone for a kind that has no namespace. */
  public Optional<T> get(String key) {
    return Optional.ofNullable(items.get(key));
  }

  /** Returns the objects whose {@linkplain #get keys} begin with a prefix. */
  public List<T> startingWith(String prefix) {
    return List.copyOf(items.subMap(prefix, prefix + Character.MAX_VALUE).values());
  }

  @Override
  public void close() {
    informer.close();
  }

  private final class Changes implements ResourceEventHandler<GenericKubernetesResource> {
    @Override
    public void onAdd(GenericKubernetesResource object) {
      T item = converter.apply(object);
      items.put(Cache.metaNamespaceKeyFunc(object), item);
      handlers.forEach(handler -> handler.accept(item));
    }

    @Override
    public void onUpdate(GenericKubernetesResource old, GenericKubernetesResource object) {
      onAdd(object);
    }

    @Override
    public void onDelete(GenericKubernetesResource object, boolean finalStateUnknown) {
      T item = items.remove(Cache.metaNamespaceKeyFunc(object));
      if (item != null) {
        handlers.forEach(handler -> handler.accept(item));
      }
    }

    @Override
    public void onList(String resourceVersion, boolean remainedEmpty) {
      synced.complete(true);
    }
  }
}

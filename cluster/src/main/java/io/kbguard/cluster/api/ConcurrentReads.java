package io.kbguard.cluster.api;

import com.google.common.base.Throwables;
import com.google.common.collect.Lists;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;

/** Makes many small reads side by side. */
public final class ConcurrentReads {
  private static final int MOST_AT_ONCE = 16;
  private static final ExecutorService THREADS =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("kbguard-reader-%d").build());

  private ConcurrentReads() {}

  /**
   * Returns what the reads have found, in the order of their keys, or throws what one has thrown.
   */
  public static <K, V> List<V> of(List<K> keys, Function<K, Optional<V>> read) {
    int share = Math.max(1, (keys.size() + MOST_AT_ONCE - 1) / MOST_AT_ONCE);
    List<CompletableFuture<List<V>>> parts =
        Lists.partition(keys, share).stream()
            .map(
                part ->
                    CompletableFuture.supplyAsync(
                        () -> part.stream().flatMap(key -> read.apply(key).stream()).toList(),
                        keys.size() == 1 ? Runnable::run : THREADS))
            .toList();
    try {
      return parts.stream().flatMap(part -> part.join().stream()).toList();
    } catch (CompletionException e) {
      Throwables.throwIfUnchecked(Objects.requireNonNullElse(e.getCause(), e));
      throw e;
    }
  }
}

package io.kbguard.ensemble.probe;

import java.io.Closeable;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/**
 * One run of a probe: its threads, its connections and their common deadline. Each task stores what
 * it has learnt so far, so that a member that hangs holds up no other.
 */
public final class ProbeRun implements AutoCloseable {
  private static final long PAUSE_MILLIS = 100;
  private static final long LOOK_AGAIN_MILLIS = 20;

  /** A part of the work. It may end at any moment, by an interrupt. */
  public interface Task {
    void run() throws InterruptedException;
  }

  /** Questions to one member. */
  public interface Questions {
    void ask() throws IOException, InterruptedException;
  }

  private final long start = System.nanoTime();
  private final Duration time;
  private final Map<Endpoint, ProbeFailure> failures = new ConcurrentHashMap<>();
  private final AtomicInteger running = new AtomicInteger();
  private final Set<Closeable> connections = new HashSet<>();
  private final ExecutorService threads =
      Executors.newCachedThreadPool(
          task -> {
            Thread thread = new Thread(task, "kbguard-probe");
            thread.setDaemon(true);
            return thread;
          });

  public ProbeRun(Duration time) {
    this.time = time;
  }

  /** Returns the time that is left, and at least 1, since 0 is "for ever" to a socket. */
  public int millisLeft() {
    return (int) Math.max(1, Math.min(Integer.MAX_VALUE, time.minus(elapsed()).toMillis()));
  }

  /** Whether this share of the whole time has passed. */
  public boolean hasUsed(double share) {
    return elapsed().toMillis() >= share * time.toMillis();
  }

  private Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - start);
  }

  public void start(Task task) {
    running.incrementAndGet();
    threads.execute(
        () -> {
          try {
            task.run();
          } catch (InterruptedException e) {
            // The run is over.
          } finally {
            running.decrementAndGet();
            wake();
          }
        });
  }

  /** Starts on a member, unless it has no address. A failure becomes its {@link #failure}. */
  public void start(Endpoint endpoint, Questions questions) {
    if (endpoint.host().isEmpty()) {
      failures.put(endpoint, ProbeFailure.NO_POD);
      return;
    }
    start(
        () -> {
          try {
            questions.ask();
          } catch (IOException | RuntimeException e) {
            ProbeFailure failure = ProbeFailure.of(e);
            // A question that the deadline cuts short leaves the earlier answers standing.
            if (!failure.equals(ProbeFailure.TIMEOUT)) {
              failures.put(endpoint, failure);
            }
          }
        });
  }

  /** Returns how the questions to a member have failed, other than by lack of time. */
  public Optional<ProbeFailure> failure(Endpoint endpoint) {
    return Optional.ofNullable(failures.get(endpoint));
  }

  /** Returns why a member has told nothing. */
  public ProbeFailure silence(Endpoint endpoint) {
    return failure(endpoint).orElse(ProbeFailure.TIMEOUT);
  }

  /** Waits before a question is repeated, and tells whether there is time left for that. */
  public boolean pause() throws InterruptedException {
    wake();
    Thread.sleep(Math.min(PAUSE_MILLIS, millisLeft()));
    return !hasUsed(1);
  }

  /** Waits for a condition, and tells whether it came true in time. */
  public synchronized boolean await(BooleanSupplier condition) throws InterruptedException {
    while (!condition.getAsBoolean()) {
      if (hasUsed(1)) {
        return false;
      }
      wait(Math.min(LOOK_AGAIN_MILLIS, millisLeft()));
    }
    return true;
  }

  /** Whether all tasks have ended. */
  public boolean isIdle() {
    return running.get() == 0;
  }

  /** Waits until all tasks have ended, or the time is up. */
  public void awaitAll() throws InterruptedException {
    await(this::isIdle);
  }

  /** Has every task that waits look at its condition again. */
  synchronized void wake() {
    notifyAll();
  }

  /** Has a connection closed when the run ends, so that no task hangs on it beyond that. */
  public synchronized void closeAtEnd(Closeable connection) throws IOException {
    if (threads.isShutdown()) {
      connection.close();
      throw new SocketTimeoutException();
    }
    connections.add(connection);
  }

  /** Ends every task that still runs. */
  @Override
  public synchronized void close() {
    threads.shutdownNow();
    for (Closeable connection : connections) {
      try {
        connection.close();
      } catch (IOException e) {
        // It is of no use any more, closed or not.
      }
    }
  }
}

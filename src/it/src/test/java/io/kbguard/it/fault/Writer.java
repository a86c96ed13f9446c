package io.kbguard.it.fault;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;

/** A client that keeps writing through each pod, and remembers what was acknowledged. */
final class Writer {
  /** The first write, which every later cluster must have. */
  static final String FIRST_KEY = "first";

  private static final int PAUSE_MILLIS = 250;

  private final Driver driver;
  private final IntFunction<Optional<PodProcess>> pods;
  private final Set<String> acknowledged = ConcurrentHashMap.newKeySet();
  private final Set<String> misplaced = ConcurrentHashMap.newKeySet();
  private final AtomicInteger serial = new AtomicInteger();
  private final List<Thread> threads = new ArrayList<>();
  private volatile boolean stopped;

  Writer(Driver driver, IntFunction<Optional<PodProcess>> pods) {
    this.driver = driver;
    this.pods = pods;
  }

  void start() {
    for (int pod = 0; pod < Component.MOST_PODS; pod++) {
      int ordinal = pod;
      Thread thread = new Thread(() -> keepWriting(ordinal));
      threads.add(thread);
      thread.start();
    }
  }

  void stop() throws InterruptedException {
    stopped = true;
    for (Thread thread : threads) {
      thread.join();
    }
  }

  Set<String> acknowledged() {
    return Set.copyOf(acknowledged);
  }

  /** Returns the writes that a cluster without the first one acknowledged. */
  Set<String> misplaced() {
    return Set.copyOf(misplaced);
  }

  void write(Driver.Client client, Member member) throws Exception {
    String key = "write-" + serial.incrementAndGet() + "-through-" + member.name();
    client.put(key);
    acknowledged.add(key);
    if (!client.has(FIRST_KEY)) {
      misplaced.add(key);
    }
  }

  private void keepWriting(int ordinal) {
    try {
      while (!stopped) {
        Optional<PodProcess> pod = pods.apply(ordinal).filter(PodProcess::hasServer);
        if (pod.isPresent()) {
          writeWhileItServes(pod.get());
        }
        Thread.sleep(PAUSE_MILLIS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void writeWhileItServes(PodProcess pod) {
    try (Driver.Client client = driver.connect(pod.member())) {
      while (!stopped && pods.apply(pod.member().ordinal()).equals(Optional.of(pod))) {
        write(client, pod.member());
        Thread.sleep(PAUSE_MILLIS);
      }
    } catch (Exception expected) {
      // A write that fails may or may not be kept, and the next connection tries another.
    }
  }
}

package io.kbguard.it.databases;

import io.kbguard.it.guard.Call;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** A client that writes until it is closed. */
final class SteadyWrites implements AutoCloseable {
  private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
  private final AtomicLong acknowledged = new AtomicLong();

  SteadyWrites(Servers servers) {
    thread.scheduleWithFixedDelay(
        () -> acknowledged.addAndGet(servers.takesWrite() ? 1 : 0), 0, 50, TimeUnit.MILLISECONDS);
    awaitAnother();
  }

  void awaitAnother() {
    long before = acknowledged.get();
    Call.patiently().until(() -> acknowledged.get() > before);
  }

  @Override
  public void close() {
    thread.shutdown();
    Call.patiently().until(thread::isTerminated);
  }
}

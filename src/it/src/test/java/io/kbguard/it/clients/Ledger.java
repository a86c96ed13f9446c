package io.kbguard.it.clients;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.harness.Patience;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Keeps writing to every pod, each through a client of its own, so that a second cluster would be
 * written to as well. It notes each write that was acknowledged, and each leader that it meets.
 */
public final class Ledger implements AutoCloseable {
  private final Map<String, Peer.Receipt> receipts = new ConcurrentHashMap<>();
  private final Map<Long, Set<Integer>> leaders = new ConcurrentHashMap<>();
  private final Map<Integer, AtomicInteger> writes = new ConcurrentHashMap<>();
  private final AtomicLong serial = new AtomicLong();
  private final List<Thread> writers = new CopyOnWriteArrayList<>();
  private final Duration pause;
  private volatile boolean closed;

  /** Writes to each pod with a pause in between, which is twice as long after a failure. */
  public Ledger(Duration pause) {
    this.pause = pause;
  }

  public Ledger(List<Peer> peers) {
    this(Duration.ofMillis(250));
    peers.forEach(this::add);
  }

  /** Starts writing to one more pod, and returns the number by which the ledger knows it. */
  public synchronized int add(Peer peer) {
    int ordinal = writers.size();
    writes.put(ordinal, new AtomicInteger());
    Thread writer = new Thread(() -> keepWriting(ordinal, peer), "writer " + ordinal);
    writers.add(writer);
    writer.start();
    return ordinal;
  }

  private void keepWriting(int ordinal, Peer peer) {
    try (peer) {
      while (!closed) {
        Duration wait = pause;
        try {
          String key = ordinal + "-" + serial.incrementAndGet();
          OptionalLong term = peer.leads();
          receipts.put(key, peer.write(key));
          writes.get(ordinal).incrementAndGet();
          // A new leader reports the old term until it has applied a write.
          if (term.isPresent() && term.equals(peer.leads())) {
            leaders
                .computeIfAbsent(term.getAsLong(), t -> ConcurrentHashMap.newKeySet())
                .add(ordinal);
          }
        } catch (IOException e) {
          wait = pause.multipliedBy(2);
        }
        LockSupport.parkNanos(wait.toNanos());
      }
    }
  }

  public Set<String> acknowledged() {
    return Set.copyOf(receipts.keySet());
  }

  public int writesThrough(int ordinal) {
    return writes.get(ordinal).get();
  }

  /** Waits until a pod takes new writes. It must then hold every write that was acknowledged. */
  public void assertHoldsEveryWrite(String what, int ordinal, Peer reader) {
    int earlier = writesThrough(ordinal);
    Patience.until(what + " takes writes", () -> writesThrough(ordinal) > earlier + 1);
    Set<String> missing = new HashSet<>(acknowledged());
    Patience.untilAsserted(what + " serves reads", () -> missing.removeAll(reader.keys()));
    assertThat(missing).as(what + " has lost writes").isEmpty();
  }

  public void assertOneHistory() {
    List<Peer.Receipt> all = List.copyOf(receipts.values());
    assertThat(all.stream().map(Peer.Receipt::cluster).distinct())
        .as("clusters that took writes")
        .hasSize(1);
    assertThat(Set.copyOf(all).size()).as("distinct positions of writes").isEqualTo(all.size());
    assertThat(leaders)
        .as("leaders by term")
        .allSatisfy((term, pods) -> assertThat(pods).hasSize(1));
  }

  @Override
  public void close() {
    closed = true;
    Patience.until("the end of the writers", () -> writers.stream().noneMatch(Thread::isAlive));
  }
}

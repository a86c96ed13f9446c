package io.kbguard.it.join;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Keeps writing to every pod, each through a client of its own, so that a second cluster would be
 * written to as well. It notes each write that was acknowledged, and each leader that it meets.
 */
final class Ledger implements AutoCloseable {
  private final Map<String, Peer.Receipt> receipts = new ConcurrentHashMap<>();
  private final Map<Long, Set<Integer>> leaders = new ConcurrentHashMap<>();
  private final Map<Integer, AtomicInteger> writes = new ConcurrentHashMap<>();
  private final AtomicLong serial = new AtomicLong();
  private final List<Thread> writers = new ArrayList<>();
  private volatile boolean closed;

  Ledger(List<Peer> peers) {
    for (int ordinal = 0; ordinal < peers.size(); ordinal++) {
      int own = ordinal;
      writes.put(own, new AtomicInteger());
      writers.add(new Thread(() -> keepWriting(own, peers.get(own)), "writer " + own));
    }
    writers.forEach(Thread::start);
  }

  private void keepWriting(int ordinal, Peer peer) {
    try (peer) {
      while (!closed) {
        long pauseMillis = 250;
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
          pauseMillis = 500;
        }
        java.util.concurrent.locks.LockSupport.parkNanos(pauseMillis * 1_000_000);
      }
    }
  }

  Set<String> acknowledged() {
    return Set.copyOf(receipts.keySet());
  }

  int writesThrough(int ordinal) {
    return writes.get(ordinal).get();
  }

  void assertOneHistory() {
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

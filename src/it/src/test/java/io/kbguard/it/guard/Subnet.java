package io.kbguard.it.guard;

import java.util.concurrent.atomic.AtomicInteger;

/** Loopback addresses of one ensemble's own, so that its members use the same ports, as pods do. */
public record Subnet(String prefix) {
  private static final AtomicInteger LAST = new AtomicInteger();

  public static Subnet next() {
    return new Subnet(
        "127.%d.%d.".formatted(20 + ProcessHandle.current().pid() % 200, LAST.incrementAndGet()));
  }

  public String address(int ordinal) {
    return prefix + (ordinal + 1);
  }
}

package io.kbguard.it.fault;

import io.kbguard.ensemble.join.JoinProgress;
import io.kbguard.it.harness.Daemon;
import io.kbguard.it.harness.Program;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;

/** One pod, from its creation to its end: the join step until it succeeds, and then the server. */
final class PodProcess implements JoinProgress {
  private static final int PAUSE_MILLIS = 300;

  private final Driver driver;
  private final Member member;
  private final Consumer<String> journal;
  private final Thread thread = new Thread(this::run);
  private volatile boolean killed;
  private volatile Daemon server;
  private volatile String line = "";
  private boolean frozen;
  private String said = "";

  PodProcess(Driver driver, Member member, Consumer<String> journal) {
    this.driver = driver;
    this.member = member;
    this.journal = journal;
    thread.start();
  }

  Member member() {
    return member;
  }

  boolean hasServer() {
    return server != null;
  }

  /** Returns what the step said when it succeeded. */
  String line() {
    return line;
  }

  @Override
  public void checkpoint(String change) {
    if (killed) {
      throw new CancellationException();
    }
    if (change.startsWith("moved aside")) {
      say(change);
    }
  }

  @Override
  public void waiting(String reason) throws InterruptedException {
    checkpoint(reason);
    say("waits: " + reason);
    Thread.sleep(PAUSE_MILLIS);
  }

  synchronized void crash() {
    if (server != null) {
      server.kill();
      frozen = false;
    }
  }

  synchronized void freeze() {
    frozen = server != null && signal("STOP");
  }

  synchronized void thaw() {
    if (frozen) {
      signal("CONT");
      frozen = false;
    }
  }

  void kill() throws InterruptedException {
    killed = true;
    while (thread.isAlive()) {
      thread.interrupt();
      thread.join(100);
    }
    crash();
  }

  private boolean signal(String name) {
    return Program.of("sh", "-c", "kill -" + name + " " + server.pid()).run().succeeded();
  }

  private void run() {
    try {
      while (!killed) {
        if (join()) {
          serve();
        }
        Thread.sleep(PAUSE_MILLIS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean join() {
    try {
      line = driver.join(member, this);
      say("ran its step: " + line);
      return true;
    } catch (Exception e) {
      say(killed ? "is killed in its step" : "fails its step: " + e);
      return false;
    }
  }

  /** Returns when the pod is to be replaced. */
  private void serve() throws InterruptedException {
    while (!killed) {
      Daemon started = driver.server(member).start(member.folder().resolve("server.log"));
      int earlier = started.log().length();
      server = started;
      while (ProcessHandle.of(started.pid()).isPresent()) {
        Thread.sleep(PAUSE_MILLIS);
      }
      say("lost its server");
      if (driver.needsNewPod(started.log().substring(earlier))) {
        return;
      }
      Thread.sleep(PAUSE_MILLIS);
    }
  }

  private void say(String text) {
    if (!text.equals(said)) {
      journal.accept(member.host() + " " + text);
      said = text;
    }
  }
}

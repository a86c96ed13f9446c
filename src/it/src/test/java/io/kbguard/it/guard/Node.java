package io.kbguard.it.guard;

import io.kbguard.it.harness.Daemon;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.nio.file.Path;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One server process, which a test can crash or freeze. */
public final class Node {
  public final Path folder = Scratch.folder("node");
  private Daemon daemon;
  private boolean frozen;

  /** Returns the start of a command line for a small JVM that knows only the names in a file. */
  public static Program java(Path hosts, String heap, String classPath) {
    return program(Tools.ofJdk("java"))
        .with("-Xmx" + heap, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData")
        .with("-Djdk.net.hosts.file=" + hosts, "-cp", classPath);
  }

  /** Returns the start of a command line that leaves the process id in a file. */
  public static Program program(Path file) {
    return Program.of("sh", "-c", "echo $$ >pid; exec \"$@\"", "sh", file);
  }

  /**
   * The same for a program that refuses to run as root, or that starts other processes. It sees
   * itself as another user, and all that it starts ends with it.
   */
  public static Program confined(Path file) {
    return program(Tools.find("unshare"))
        .with("--user", "--map-user=65534", "--map-group=65534", "--pid", "--fork")
        .with("--mount-proc", "--kill-child", file);
  }

  /** Asks it to end, as a kubelet does, and waits for that. */
  public void stop() {
    signal("TERM");
    Call.patiently().until(this::hasExited);
    kill();
  }

  public void start(Program program) {
    daemon = program.in(folder).start(folder.resolve("log"));
  }

  public boolean isStarted() {
    return daemon != null;
  }

  public boolean hasExited() {
    return ProcessHandle.of(pid()).isEmpty();
  }

  public String log() {
    return Scratch.read(folder.resolve("log"));
  }

  public void awaitUntil(BooleanSupplier condition) {
    daemon.awaitUntil(condition);
  }

  public void kill() {
    if (daemon != null) {
      daemon.kill();
      daemon = null;
      frozen = false;
    }
  }

  /** Leaves its ports open, and makes it answer nothing. */
  public void freeze() {
    signal("STOP");
    frozen = true;
  }

  public void thaw() {
    if (frozen) {
      signal("CONT");
      frozen = false;
    }
  }

  private void signal(String name) {
    ProcessHandle own = ProcessHandle.of(pid()).orElseThrow();
    boolean isConfined = own.info().command().orElse("").endsWith("unshare");
    Stream<ProcessHandle> inside = name.equals("TERM") ? own.children() : own.descendants();
    String server =
        (isConfined ? inside : Stream.of(own))
            .map(each -> String.valueOf(each.pid()))
            .collect(Collectors.joining(" "));
    Program.of("sh", "-c", "kill -" + name + " " + server).run().orFail();
  }

  private long pid() {
    return Long.parseLong(Scratch.read(folder.resolve("pid")).strip());
  }
}

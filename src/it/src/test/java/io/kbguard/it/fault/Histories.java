package io.kbguard.it.fault;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.harness.Daemon;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.nio.file.Path;
import java.security.Security;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.LongStream;

/**
 * Runs the histories of a range of seeds. They get a JVM with a network and an {@code /etc/hosts}
 * of its own, so that the join step and the servers see the same names, and all end with it.
 */
public final class Histories {
  private static final int COUNT = Integer.getInteger("kbguard.fault.seeds", 4);
  private static final long FIRST = Long.getLong("kbguard.fault.firstSeed", 1);
  private static final int AT_ONCE = Integer.getInteger("kbguard.fault.atOnce", 4);

  private Histories() {}

  /** Fails unless every history passes. */
  public static void assertAllPass(Class<? extends Driver> driver) {
    Path folder = Scratch.folder("histories");
    Path hosts = Scratch.write(folder.resolve("hosts"), "127.0.0.1 localhost\n");
    Program java =
        Program.of(Tools.find("bwrap"), "--dev-bind", "/", "/", "--bind", hosts, "/etc/hosts")
            .with("--unshare-net", "--unshare-pid", "--proc", "/proc", "--die-with-parent")
            .with(Tools.ofJdk("java"), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
            .with("-XX:-UsePerfData")
            .with("-Djava.io.tmpdir=" + folder, "-cp", System.getProperty("java.class.path"));
    System.getProperties().stringPropertyNames().stream()
        .filter(name -> name.startsWith("kbguard."))
        .forEach(name -> java.with("-D" + name + "=" + System.getProperty(name)));
    try (Daemon run =
        java.with(Histories.class.getName(), driver.getName(), hosts)
            .start(folder.resolve("output"))) {
      ProcessHandle.of(run.pid()).ifPresent(process -> process.onExit().join());
      System.out.print(run.log());
      assertThat(run.log().lines().filter(line -> line.matches("seed \\d+ passed.*")).count())
          .as("histories that passed; the output above tells of the others")
          .isEqualTo(COUNT);
    }
  }

  /** Takes the driver's class and the hosts file. */
  public static void main(String[] arguments) throws Exception {
    Security.setProperty("networkaddress.cache.ttl", "0");
    Security.setProperty("networkaddress.cache.negative.ttl", "0");
    Driver driver =
        Class.forName(arguments[0]).asSubclass(Driver.class).getConstructor().newInstance();
    HostsFile hosts = new HostsFile(Path.of(arguments[1]));
    List<Callable<Object>> histories =
        LongStream.range(FIRST, FIRST + COUNT)
            .mapToObj(seed -> Executors.callable(() -> report(driver, hosts, seed)))
            .toList();
    ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE);
    threads.invokeAll(histories);
    System.exit(0);
  }

  private static void report(Driver driver, HostsFile hosts, long seed) {
    History history = new History(driver, hosts, seed);
    try {
      System.out.println("seed " + seed + " passed, " + history.run() + " writes: " + history);
    } catch (AssertionError | RuntimeException | InterruptedException e) {
      System.out.println("seed " + seed + " FAILED: " + history + "\n" + e.getMessage());
    }
  }
}

package io.kbguard.bench;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** Runs one benchmark. Each class of this module that is named {@code *Benchmark} is a command. */
@Command(
    name = "src/bench/run",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    description = "Measure kbguard beside its peers.")
public final class BenchmarkMain {
  private BenchmarkMain() {}

  public static void main(String[] arguments)
      throws IOException, URISyntaxException, ClassNotFoundException {
    CommandLine line = new CommandLine(new BenchmarkMain());
    Path classes =
        Path.of(BenchmarkMain.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    try (Stream<Path> files = Files.walk(classes)) {
      for (Path file : files.sorted().toList()) {
        String name = classes.relativize(file).toString();
        if (name.endsWith("Benchmark.class")) {
          line.addSubcommand(Class.forName(name.replace(".class", "").replace('/', '.')));
        }
      }
    }
    int status;
    try {
      status = line.execute(arguments);
    } catch (AssertionError harnessFailure) {
      System.err.println(harnessFailure.getMessage());
      status = 1;
    }
    // The harness ends its servers when the JVM exits.
    System.exit(status);
  }
}

package io.kbguard.cli.check;

import io.kbguard.cli.ExitStatus;
import io.kbguard.cli.options.KubeOptions;
import io.kbguard.linter.InputException;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code kbguard check}. */
@Command(
    name = "check",
    description = "Show an ensemble's members, and whether a request would pass.",
    customSynopsis = {
      "kbguard check CLUSTER [-n NAMESPACE] [--ops FILE] [OPTIONS]",
      "       kbguard check --engine ENGINE --members HOST:PORT,... [--plan PLAN] [OPTIONS]"
    },
    sortOptions = false,
    modelTransformer = CoordinatorOptions.class,
    footer =
        "%nExit status: 0 the request is safe, or without one, every member serves; 1 not so; 2 the"
            + " engine could not be asked.")
public final class CheckCommand implements Callable<Integer> {
  private static final Duration PAUSE = Duration.ofSeconds(1);

  /** How the answer is printed. */
  public enum Format {
    TEXT,
    JSON
  }

  @Spec private CommandSpec spec;

  @Parameters(paramLabel = "CLUSTER", arity = "0..1", description = "The KubeBlocks Cluster.")
  private String cluster = "";

  @Option(
      names = "--ops",
      paramLabel = "FILE",
      description = "An OpsRequest or a Rollout to judge; - for standard input.")
  private @Nullable String request;

  @Mixin private KubeOptions kube;
  @Mixin private AddressCheck addresses;

  @Option(
      names = {"-o", "--format"},
      paramLabel = "FORMAT",
      description = "text or json. Default: text.")
  private Format format = Format.TEXT;

  @Option(
      names = "--wait",
      paramLabel = "TIME",
      arity = "0..1",
      fallbackValue = "5m",
      description = "Ask again until the answer is safe, for at most this long. Default: 5m.")
  private Duration longestWait = Duration.ZERO;

  @Option(
      names = "--probe-timeout",
      paramLabel = "TIME",
      description = "How long the members have to answer. Default: 8s.")
  private Duration probeTime = Duration.ofSeconds(8);

  @Override
  public Integer call() throws IOException, InputException, InterruptedException {
    if (cluster.isEmpty() ? request != null : addresses.isGiven()) {
      throw new ParameterException(
          spec.commandLine(),
          "give either a Cluster, with --ops, or --engine and --members, with --plan");
    }
    Instant deadline = Instant.now().plus(longestWait);
    CheckReport report;
    try (CheckReport.Subject source =
        cluster.isEmpty()
            ? addresses.source(probeTime)
            : ClusterCheck.of(kube, cluster, Optional.ofNullable(request), probeTime)) {
      report = source.ask();
      while (report.exitStatus() != 0 && Instant.now().isBefore(deadline)) {
        Thread.sleep(PAUSE.toMillis());
        report = source.ask();
      }
    }
    PrintWriter out = spec.commandLine().getOut();
    if (format == Format.JSON) {
      CheckReportJson.print(report, out);
    } else {
      CheckReportText.print(report, out);
    }
    out.flush();
    if (report.exitStatus() == ExitStatus.COULD_NOT) {
      throw new IOException(
          "the engine could not be asked from here"
              + (cluster.isEmpty() ? "" : "; see --dial in `kbguard check --help`"));
    }
    return report.exitStatus();
  }
}

package io.kbguard.cli;

import io.kbguard.cluster.Api;
import io.kbguard.cluster.workload.ManualPermit;
import java.io.Console;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code kbguard permit}. */
@Command(
    name = "permit",
    description = "Let a Cluster's members found a new, empty ensemble.",
    sortOptions = false,
    footer = "%nExit status: 0 granted; 1 not confirmed; 2 it could not be done.")
final class PermitCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;

  @Parameters(paramLabel = "CLUSTER", description = "The KubeBlocks Cluster.")
  private String cluster = "";

  @Option(
      names = {"-n", "--namespace"},
      paramLabel = "NAMESPACE",
      description = "Default: that of the current context.")
  private @Nullable String namespace;

  @Option(
      names = "--component",
      paramLabel = "NAME",
      description = "Needed if several Components have the join step.")
  private String component = "";

  @Option(names = "--kubeconfig", paramLabel = "FILE", description = "Default: as for kubectl.")
  private @Nullable Path kubeconfig;

  @Option(
      names = {"-y", "--yes"},
      description = "Do not ask.")
  private boolean yes;

  @Override
  public Integer call() throws IOException {
    if (kubeconfig != null && !Files.isRegularFile(kubeconfig)) {
      throw new ParameterException(spec.commandLine(), "--kubeconfig: cannot read " + kubeconfig);
    }
    PrintWriter out = spec.commandLine().getOut();
    try (Api api = new Api(Optional.ofNullable(kubeconfig))) {
      ManualPermit permit =
          ManualPermit.find(
              api,
              Objects.requireNonNullElseGet(namespace, api::defaultNamespace),
              cluster,
              component);
      out.println(
          "This lets "
              + String.join(", ", permit.workload().podNames())
              + " found a new ensemble.");
      out.println(
          "Members without data will start empty. If the data still exists on members that are"
              + " only");
      out.println("silent, it will be split from the new ensemble, or lost.");
      out.flush();
      if (!yes && !confirmed()) {
        spec.commandLine().getErr().println("kbguard: no permit was granted");
        return 1;
      }
      permit.grant();
      out.println("Granted. Unless it sees a leader, the kbguard server now replaces these pods.");
      out.flush();
      return 0;
    }
  }

  /** A person at a terminal is asked; a script has said what it wants by running the command. */
  @SuppressWarnings("SystemConsoleNull") // Java 22 to 24 ask a script too, which then needs --yes.
  private boolean confirmed() {
    Console console = System.console();
    return console == null
        || cluster.equals(console.readLine("Type the Cluster's name to go on: "));
  }
}

package io.kbguard.cli.join;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.workload.ManualPermit;
import java.io.Console;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The Component on which a person gives their word, and the confirmation of it. */
final class PermitOptions {
  @Spec(Spec.Target.MIXEE)
  private CommandSpec spec;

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

  Api connect() {
    if (kubeconfig != null && !Files.isRegularFile(kubeconfig)) {
      throw new ParameterException(spec.commandLine(), "--kubeconfig: cannot read " + kubeconfig);
    }
    return new Api(Optional.ofNullable(kubeconfig));
  }

  ManualPermit find(Api api) throws IOException {
    return ManualPermit.find(
        api, Objects.requireNonNullElseGet(namespace, api::defaultNamespace), cluster, component);
  }

  /** A person at a terminal is asked; a script has said what it wants by running the command. */
  @SuppressWarnings("SystemConsoleNull") // Java 22 to 24 ask a script too, which then needs --yes.
  boolean confirmed() {
    Console console = System.console();
    return yes
        || console == null
        || cluster.equals(console.readLine("Type the Cluster's name to go on: "));
  }
}

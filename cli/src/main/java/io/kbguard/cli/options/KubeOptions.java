package io.kbguard.cli.options;

import io.kbguard.cluster.api.Api;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options with which a command finds a cluster, and the pods in it. */
public final class KubeOptions {
  /** How a command gets to a pod. */
  enum Dial {
    DIRECT,
    FORWARD
  }

  @Spec private CommandSpec spec;

  @Option(
      names = {"-n", "--namespace"},
      paramLabel = "NAMESPACE",
      description = "Default: that of the context.")
  private @Nullable String namespace;

  @Option(names = "--kubeconfig", paramLabel = "FILE", description = "Default: as for kubectl.")
  private @Nullable Path kubeconfig;

  @Option(names = "--context", paramLabel = "NAME", description = "Default: the current one.")
  private @Nullable String context;

  @Option(
      names = "--dial",
      paramLabel = "HOW",
      description =
          "Reach pods by their addresses (direct), or through the API server (forward). Default:"
              + " direct inside a cluster, else forward.")
  private Dial dial = System.getenv("KUBERNETES_SERVICE_HOST") == null ? Dial.FORWARD : Dial.DIRECT;

  public Api connect() {
    if (kubeconfig != null && !Files.isRegularFile(kubeconfig)) {
      throw new ParameterException(spec.commandLine(), "--kubeconfig: cannot read " + kubeconfig);
    }
    return new Api(Optional.ofNullable(kubeconfig), Optional.ofNullable(context));
  }

  /** Returns the namespace that the user has named, if any. */
  public Optional<String> namespace() {
    return Optional.ofNullable(namespace);
  }

  public boolean forwards() {
    return dial == Dial.FORWARD;
  }
}

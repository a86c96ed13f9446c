package io.kbguard.cli.serve;

import io.kbguard.cluster.admission.Mode;
import io.kbguard.cluster.guard.GuardSettings;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code serve} that set the guards. */
final class GuardOptions {
  @Option(
      names = "--guards",
      paramLabel = "MODE",
      description = "Set the guards to enforce, warn or off. Default: enforce.")
  private Mode mode = Mode.ENFORCE;

  @Option(
      names = "--guards-in",
      paramLabel = "NAMESPACE=MODE",
      split = ",",
      description = "Set the guards' mode in one namespace.")
  private Map<String, Mode> byNamespace = Map.of();

  @Option(
      names = "--manager",
      paramLabel = "USER",
      split = ",",
      description =
          "The user name of a KubeBlocks manager that runs outside the cluster. One inside is"
              + " found.")
  private @Nullable Set<String> managers;

  @Option(
      names = "--probe-timeout",
      paramLabel = "TIME",
      description = "How long an ensemble's members have to answer. Default: 4s.")
  private @Nullable Duration probeTime;

  GuardSettings settings() {
    return new GuardSettings(
        mode,
        byNamespace,
        Objects.requireNonNullElse(managers, GuardSettings.DEFAULT.managers()),
        Objects.requireNonNullElse(probeTime, GuardSettings.DEFAULT.probeTime()));
  }
}

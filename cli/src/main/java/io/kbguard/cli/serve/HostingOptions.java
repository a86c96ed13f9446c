package io.kbguard.cli.serve;

import io.kbguard.cluster.Installation;
import io.kbguard.webhook.Hosting;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options of {@code serve} for running as one of several replicas. */
final class HostingOptions {
  enum LogFormat {
    TEXT,
    JSON
  }

  @Spec(Spec.Target.MIXEE)
  private CommandSpec spec;

  @Option(
      names = "--installation",
      paramLabel = "NAMESPACE/NAME",
      description =
          "The Service, Lease and webhook configurations that the replicas share. Default: none;"
              + " the server takes itself to be the only one.")
  private @Nullable String installation;

  @Option(
      names = "--registered-paths",
      description =
          "Take reviews only at the paths that the installation's webhook configurations name."
              + " Default: anyone may call /validate, /mutate and /guard.")
  private boolean registeredPaths;

  @Option(
      names = "--issue-certificates",
      description =
          "Issue and rotate the installation's certificates, in place of --tls-cert and --tls-key.")
  private boolean issues;

  @Option(
      names = "--ca-overlap",
      paramLabel = "TIME",
      description = "How long a CA is trusted before and after its use. Default: 5m.")
  private Duration overlap = Duration.ofMinutes(5);

  @Option(
      names = "--metrics-port",
      paramLabel = "PORT",
      description = "Serve /metrics on this port, without TLS. Default: no metrics.")
  private @Nullable Integer metricsPort;

  @Option(
      names = "--shutdown-delay",
      paramLabel = "TIME",
      description = "How long to go on answering after SIGTERM, while not ready. Default: 0s.")
  private Duration shutdownDelay = Duration.ZERO;

  @Option(
      names = "--log-format",
      paramLabel = "FORMAT",
      description = "text or json. Default: text.")
  private LogFormat logFormat = LogFormat.TEXT;

  Hosting hosting() {
    if (issues && installation == null) {
      throw new ParameterException(spec.commandLine(), "--issue-certificates needs --installation");
    }
    if (registeredPaths && installation == null) {
      throw new ParameterException(spec.commandLine(), "--registered-paths needs --installation");
    }
    if (metricsPort != null && (metricsPort < 1 || metricsPort > 65_535)) {
      throw new ParameterException(spec.commandLine(), "--metrics-port takes 1 to 65535");
    }
    try {
      return new Hosting(
          Optional.ofNullable(installation).map(Installation::parse),
          registeredPaths,
          issues ? Optional.of(overlap) : Optional.empty(),
          Optional.ofNullable(metricsPort),
          shutdownDelay,
          logFormat == LogFormat.JSON);
    } catch (IllegalArgumentException e) {
      throw new ParameterException(spec.commandLine(), "--installation: " + e.getMessage());
    }
  }
}

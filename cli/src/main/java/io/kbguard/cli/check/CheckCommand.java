package io.kbguard.cli.check;

import com.google.common.primitives.Booleans;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.kbguard.cli.ExitStatus;
import io.kbguard.cli.options.KubeOptions;
import io.kbguard.cluster.addon.ListedAddons;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.ApiFailure;
import io.kbguard.cluster.drain.DrainForecaster;
import io.kbguard.cluster.guard.ClusterInspector;
import io.kbguard.cluster.health.ComponentSurvey;
import io.kbguard.linter.InputException;
import java.io.IOException;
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
import tools.jackson.databind.JsonNode;

/** {@code kbguard check}. */
@Command(
    name = "check",
    description = "Show an ensemble's members, and whether a request or a drain would pass.",
    customSynopsis = {
      "kbguard check NAME [-n NAMESPACE] [--ops FILE | --plan PLAN] [OPTIONS]",
      "       kbguard check (-A | -n NAMESPACE) [OPTIONS]",
      "       kbguard check --node NODE [OPTIONS]",
      "       kbguard check --engine ENGINE --members HOST:PORT,... [--plan PLAN] [OPTIONS]"
    },
    sortOptions = false,
    modelTransformer = CoordinatorOptions.class,
    footer =
        "%nExit status: 0 the request or the drain passes, or without one, every member serves; 1"
            + " not so; 2 something could not be checked.")
public final class CheckCommand implements Callable<Integer> {
  private static final Duration PAUSE = Duration.ofSeconds(1);
  private static final Duration WATCH_PAUSE = Duration.ofSeconds(2);

  /** How the answer is printed. */
  public enum Format {
    TEXT,
    JSON
  }

  @Spec private CommandSpec spec;

  @Parameters(
      paramLabel = "NAME",
      arity = "0..1",
      description = "A Cluster, a Component or a pod. cluster/, component/ or pod/ may precede it.")
  private @Nullable String name;

  @Option(
      names = {"-A", "--all-namespaces"},
      description = "One line for each Component, with the worst first.")
  private boolean everywhere;

  @Option(
      names = "--node",
      paramLabel = "NODE",
      description = "Tell what a drain of this node would do, and what its loss would.")
  private @Nullable String node;

  @Option(
      names = "--ops",
      paramLabel = "FILE",
      description = "An OpsRequest or a Rollout to judge; - for standard input.")
  private @Nullable String request;

  @Mixin private PlanOption plan;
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
      names = {"-w", "--watch"},
      description = "Keep the answer current until interrupted.")
  private boolean watch;

  @Option(
      names = "--probe-timeout",
      paramLabel = "TIME",
      description = "How long the members have to answer. Default: 8s.")
  private Duration probeTime = Duration.ofSeconds(8);

  @Override
  public Integer call() throws IOException, InputException, InterruptedException {
    requireOneForm();
    if (name == null
        && node == null
        && !everywhere
        && (addresses.isGiven() || kube.namespace().isEmpty())) {
      return run(addresses.source(plan, probeTime));
    }
    Optional<JsonNode> ops =
        name != null && request != null
            ? Optional.of(ClusterCheck.readRequest(request, name))
            : Optional.empty();
    try (Api api = kube.connect()) {
      return run(inCluster(api, ops));
    } catch (KubernetesClientException e) {
      throw ApiFailure.forCommand(e);
    }
  }

  private void requireOneForm() {
    boolean hasPlan = plan.parse().isPresent();
    require(
        Booleans.countTrue(name != null, everywhere, node != null, addresses.isGiven()) <= 1,
        "give only one of a name, -A, --node, and --engine with --members");
    require(request == null || name != null, "--ops needs the name of a Cluster");
    require(request == null || !hasPlan, "give either --ops or --plan");
    require(
        !hasPlan || name != null || addresses.isGiven(),
        "--plan needs a name, or --engine and --members");
    require(!watch || longestWait.isZero(), "give either --watch or --wait");
    require(
        node == null || kube.namespace().isEmpty(),
        "--node takes no namespace, since a drain evicts in all of them");
  }

  private void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new ParameterException(spec.commandLine(), otherwise);
    }
  }

  private Report.Subject inCluster(Api api, Optional<JsonNode> ops) {
    ClusterInspector inspector =
        ClusterInspector.readOnly(
            api,
            new ListedAddons(api),
            Optional.empty(),
            name == null && node == null ? new SurveyProbeTime(probeTime) : () -> probeTime,
            kube.forwards());
    if (name != null) {
      String namespace =
          kube.namespace()
              .or(() -> ops.map(Api::namespaceOf).filter(own -> !own.isEmpty()))
              .orElseGet(api::defaultNamespace);
      return new ClusterCheck(api, inspector, namespace, name, ops, plan);
    }
    CheckProgress progress =
        new CheckProgress(spec.commandLine().getErr(), node == null ? "Component" : "pod");
    if (node != null) {
      String drained = node;
      return () -> new DrainReport(DrainForecaster.forecast(api, inspector, drained, progress));
    }
    Optional<String> namespace = everywhere ? Optional.empty() : kube.namespace();
    return () -> new SurveyReport(new ComponentSurvey(api, inspector).run(namespace, progress));
  }

  private int run(Report.Subject subject) throws IOException, InterruptedException {
    ReportPrinter printer = new ReportPrinter(spec.commandLine().getOut(), format);
    Instant deadline = Instant.now().plus(longestWait);
    Report report = subject.ask();
    if (watch) {
      printer.update(report);
      return keepCurrent(subject, printer);
    }
    while (report.exitStatus() != 0 && Instant.now().isBefore(deadline)) {
      Thread.sleep(PAUSE.toMillis());
      report = subject.ask();
    }
    printer.print(report);
    if (report.exitStatus() == ExitStatus.COULD_NOT) {
      throw new IOException(report.shortfall());
    }
    return report.exitStatus();
  }

  /** The first look has shown that the input is good, so a later failure may pass. */
  private static int keepCurrent(Report.Subject subject, ReportPrinter printer)
      throws InterruptedException {
    while (!printer.isClosed()) {
      Thread.sleep(WATCH_PAUSE.toMillis());
      try {
        printer.update(subject.ask());
      } catch (IOException | KubernetesClientException e) {
        printer.updateWithFailure(ApiFailure.describe(e));
      }
    }
    return ExitStatus.COULD_NOT;
  }
}

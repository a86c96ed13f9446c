package io.kbguard.cli.audit;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.kbguard.cli.ExitStatus;
import io.kbguard.cli.check.CheckCommand;
import io.kbguard.cli.lint.RuleOptions;
import io.kbguard.cli.options.ClusterRuleOptions;
import io.kbguard.cli.options.InjectionOptions;
import io.kbguard.cli.options.KubeOptions;
import io.kbguard.cli.serve.AuditOptions;
import io.kbguard.cluster.Settings;
import io.kbguard.cluster.addon.ListedAddons;
import io.kbguard.cluster.admission.Mode;
import io.kbguard.cluster.admission.RuleModes;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.ApiFailure;
import io.kbguard.cluster.audit.AskedEngines;
import io.kbguard.cluster.audit.AuditItem;
import io.kbguard.cluster.audit.AuditReport;
import io.kbguard.cluster.audit.AuditSettings;
import io.kbguard.cluster.audit.Auditor;
import io.kbguard.cluster.guard.ClusterInspector;
import io.kbguard.cluster.guard.GuardSettings;
import io.kbguard.cluster.inject.InjectionSettings;
import io.kbguard.rules.Rule;
import io.kbguard.rules.model.Target;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code kbguard audit}. */
@Command(
    name = "audit",
    description =
        "Check a cluster's stored definitions and running ensembles. It needs nothing installed"
            + " there, and changes no object.",
    sortOptions = false,
    modelTransformer = AuditCommand.Borrowed.class,
    footer =
        "%nExit status: 0 no error was found; 1 an error was; 2 something could not be checked.")
public final class AuditCommand implements Callable<Integer> {
  /** Fits the options that it shares with other commands. */
  static final class Borrowed implements CommandLine.IModelTransformer {
    @Override
    public CommandSpec transform(CommandSpec command) {
      CommandLine.Model.OptionSpec namespace = command.findOption("--namespace");
      CommandLine.Model.OptionSpec inject = command.findOption("--inject");
      return command
          .remove(command.findOption("--image"))
          .remove(namespace)
          .remove(inject)
          .addOption(
              namespace.toBuilder()
                  .description("Only this one, and the definitions that it uses. Default: all.")
                  .build())
          .addOption(
              inject.toBuilder()
                  .description(
                      "Expect the join step in definitions with such a name. May be repeated.")
                  .build());
    }
  }

  @Spec private CommandSpec spec;

  @Mixin private KubeOptions kube;

  @Option(
      names = {"-o", "--format"},
      paramLabel = "FORMAT",
      description = "text or json. Default: text.")
  private CheckCommand.Format format = CheckCommand.Format.TEXT;

  @Option(names = "--grace", paramLabel = "TIME", description = AuditOptions.GRACE)
  private @Nullable Duration grace;

  @Option(
      names = "--probe-timeout",
      paramLabel = "TIME",
      description = "How long an ensemble's members have to answer. Default: 8s.")
  private Duration probeTime = Duration.ofSeconds(8);

  @Mixin private ClusterRuleOptions rules;
  @Mixin private RuleOptions extraRules;

  @Mixin private InjectionOptions injection;

  @Override
  public Integer call() throws IOException, InterruptedException {
    List<Rule> extra = extraRules.rules();
    RuleModes modes = rules.modes(extra);
    if (!kube.namespace().orElse("any").matches("[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?")) {
      throw new ParameterException(spec.commandLine(), "--namespace takes a namespace's name");
    }
    AuditOutput output = audit(extra, modes, injection.settings(true));
    AuditReport report = output.report();
    PrintWriter out = spec.commandLine().getOut();
    if (format == CheckCommand.Format.JSON) {
      output.json(out);
    } else {
      output.text(out);
    }
    out.flush();
    if (!report.at(AuditItem.Level.UNCHECKED).isEmpty()) {
      return ExitStatus.COULD_NOT;
    }
    return report.at(AuditItem.Level.ERROR).isEmpty() ? 0 : 1;
  }

  private AuditOutput audit(List<Rule> extra, RuleModes modes, InjectionSettings injected)
      throws IOException, InterruptedException {
    Optional<Target> chosen = rules.target();
    GuardSettings guards = new GuardSettings(Mode.ENFORCE, Map.of(), Set.of(), probeTime);
    Settings settings = new Settings(Optional.empty(), chosen, modes, extra, guards);
    try (Api api = kube.connect()) {
      // With no kubeconfig, the client would go on to dial a name that only pods can resolve.
      if (api.client().getMasterUrl().getHost().equals("kubernetes.default.svc")
          && System.getenv("KUBERNETES_SERVICE_HOST") == null) {
        throw new IOException(
            "no cluster is configured: set KUBECONFIG, or give --kubeconfig. With no cluster at"
                + " hand, try `kbguard demo`");
      }
      ListedAddons stored = new ListedAddons(api, extra);
      ClusterInspector inspector =
          ClusterInspector.readOnly(api, stored, chosen, () -> probeTime, kube.forwards());
      AuditReport report =
          new Auditor(api, stored, inspector, settings, injected)
              .run(
                  kube.namespace(),
                  Objects.requireNonNullElse(grace, AuditSettings.DEFAULT.grace()),
                  this::announce)
              .orElseThrow(() -> noKubeBlocks(api));
      if (kube.namespace().isPresent() && report.components() == 0) {
        throw new IOException(
            "the namespace " + kube.namespace().get() + " has no Component, or does not exist");
      }
      return new AuditOutput(
          report, AskedEngines.of(api, stored, inspector.profiles(), kube.namespace()));
    } catch (KubernetesClientException e) {
      throw e.getCode() == HttpURLConnection.HTTP_FORBIDDEN
          ? forbidden(e)
          : ApiFailure.forCommand(e);
    }
  }

  private void announce(int clusters) {
    PrintWriter err = spec.commandLine().getErr();
    err.println(
        "kbguard: looking again at "
            + AuditOutput.count(clusters, "Cluster")
            + " in a moment, to rule out a passing state");
    err.flush();
  }

  private static IOException noKubeBlocks(Api api) {
    return new IOException(
        "the cluster at "
            + api.client().getMasterUrl()
            + " does not have KubeBlocks 1.0 or later: it lacks the Clusters, Components or"
            + " InstanceSets of that API. --context picks another cluster");
  }

  private IOException forbidden(KubernetesClientException refusal) {
    boolean narrower =
        kube.namespace().isEmpty() && !String.valueOf(refusal.getMessage()).contains("definitions");
    return new IOException(
        ApiFailure.forCommand(refusal).getMessage()
            + ". "
            + (narrower ? "Try one namespace, with -n. " : "")
            + "docs/audit.md has a read-only role with all that the audit needs",
        refusal);
  }
}

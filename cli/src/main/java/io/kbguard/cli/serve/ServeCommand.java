package io.kbguard.cli.serve;

import io.kbguard.cli.lint.RuleOptions;
import io.kbguard.cli.options.ClusterRuleOptions;
import io.kbguard.cli.options.InjectionOptions;
import io.kbguard.cluster.Settings;
import io.kbguard.cluster.admission.RuleModes;
import io.kbguard.rules.Rule;
import io.kbguard.webhook.Hosting;
import io.kbguard.webhook.Listener;
import io.kbguard.webhook.WebhookServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code kbguard serve}. No other command loads Spring or the Kubernetes client. */
@Command(name = "serve", description = "Run the admission webhook.", sortOptions = false)
public final class ServeCommand implements Callable<Integer> {
  private static final String TLS_FOLDER = "/var/run/kbguard/tls/";

  @Spec private CommandSpec spec;

  @Option(names = "--address", paramLabel = "ADDRESS", description = "Default: ${DEFAULT-VALUE}.")
  private String address = "0.0.0.0";

  @Option(names = "--port", paramLabel = "PORT", description = "Default: ${DEFAULT-VALUE}.")
  private int port = 9443;

  @Option(
      names = "--tls-cert",
      paramLabel = "FILE",
      description = "A PEM certificate, reloaded when it changes. Default: ${DEFAULT-VALUE}.")
  private Path certificate = Path.of(TLS_FOLDER + "tls.crt");

  @Option(
      names = "--tls-key",
      paramLabel = "FILE",
      description = "Its PEM key. Default: ${DEFAULT-VALUE}.")
  private Path key = Path.of(TLS_FOLDER + "tls.key");

  @Option(
      names = "--kubeconfig",
      paramLabel = "FILE",
      description = "Default: as for kubectl, else the pod's service account.")
  private @Nullable Path kubeconfig;

  @Mixin private ClusterRuleOptions rules;
  @Mixin private RuleOptions extraRules;
  @Mixin private GuardOptions guards;
  @Mixin private AuditOptions audit;

  @Mixin private InjectionOptions injection;

  @Option(
      names = "--no-inject",
      description = "Inject nothing new. What is injected already is still kept whole.")
  private boolean noInject;

  @Mixin private HostingOptions hostingOptions;

  @Override
  public Integer call() throws IOException, InterruptedException {
    List<Rule> extra = extraRules.rules();
    RuleModes modes = rules.modes(extra);
    Hosting hosting = hostingOptions.hosting();
    if (hosting.caOverlap().isEmpty()) {
      requireFile(spec, "--tls-cert", certificate);
      requireFile(spec, "--tls-key", key);
    }
    if (kubeconfig != null) {
      requireFile(spec, "--kubeconfig", kubeconfig);
    }
    WebhookServer.run(
        new Listener(address, port, certificate, key),
        new Settings(
            Optional.ofNullable(kubeconfig),
            rules.target(),
            modes,
            extra,
            guards.settings(),
            audit.settings()),
        injection.settings(!noInject),
        hosting);
    return 0;
  }

  static void requireFile(CommandSpec spec, String option, Path file) {
    if (!Files.isReadable(file) || Files.isDirectory(file)) {
      throw new ParameterException(spec.commandLine(), option + ": cannot read " + file);
    }
  }
}

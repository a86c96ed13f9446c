package io.kbguard.cli.serve;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.inject.InjectedDefinitions;
import io.kbguard.rules.Printable;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code kbguard uninstall-check}, which the chart runs before Helm deletes anything. */
@Command(
    name = "uninstall-check",
    description = "List the injected definitions, which must go before kbguard does.",
    footer = "%nExit status: 0 there are none; 1 there are some; 2 it could not be checked.")
public final class UninstallCheckCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;

  @Option(
      names = "--kubeconfig",
      paramLabel = "FILE",
      description = "Default: as for kubectl, else the pod's service account.")
  private @Nullable Path kubeconfig;

  @Override
  public Integer call() throws IOException {
    if (kubeconfig != null) {
      ServeCommand.requireFile(spec, "--kubeconfig", kubeconfig);
    }
    List<String> names;
    try (Api api = Api.patient(Optional.ofNullable(kubeconfig))) {
      names = InjectedDefinitions.in(api);
    }
    PrintWriter out = spec.commandLine().getOut();
    if (names.isEmpty()) {
      out.println("No definition has the join step. kbguard can be uninstalled.");
    } else {
      out.println("These ComponentDefinitions have the join step, and need kbguard:");
      names.forEach(name -> out.println("  " + Printable.line(name)));
      out.println(
          """
          Without it they found no new cluster, and their addon's next upgrade leaves them Unavailable.
          Move their clusters to other definitions and delete these, or force it:
            helm uninstall --no-hooks\
          """);
    }
    out.flush();
    return names.isEmpty() ? 0 : 1;
  }
}

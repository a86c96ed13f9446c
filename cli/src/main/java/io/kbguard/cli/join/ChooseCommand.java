package io.kbguard.cli.join;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.workload.ManualPermit;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code kbguard choose}. */
@Command(
    name = "choose",
    description = "Say which pod has a Cluster's real data, where the join step cannot tell.",
    sortOptions = false,
    footer = "%nExit status: 0 chosen; 1 not confirmed; 2 it could not be done.")
public final class ChooseCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;

  @Option(
      names = "--pod",
      required = true,
      paramLabel = "POD",
      description = "A pod of the ensemble that is to stay.")
  private String pod = "";

  @Mixin private PermitOptions target;

  @Override
  public Integer call() throws IOException {
    PrintWriter out = spec.commandLine().getOut();
    try (Api api = target.connect()) {
      ManualPermit permit = target.find(api);
      permit.requirePod(pod);
      out.println("This declares the data of " + pod + " real. The other pods may all restart.");
      out.println("Those of another ensemble move their data aside, with every write that only");
      out.println("they have, and join the ensemble of " + pod + ".");
      out.flush();
      if (!target.confirmed()) {
        spec.commandLine().getErr().println("kbguard: nothing was chosen");
        return 1;
      }
      permit.choose(pod);
      out.println("Chosen. The kbguard server now tells the pods.");
      out.flush();
      return 0;
    }
  }
}

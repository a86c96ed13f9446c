package io.kbguard.cli.join;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.workload.ManualPermit;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code kbguard permit}. */
@Command(
    name = "permit",
    description = "Let a Cluster's members found a new, empty ensemble.",
    sortOptions = false,
    footer = "%nExit status: 0 granted; 1 not confirmed; 2 it could not be done.")
public final class PermitCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;

  @Mixin private PermitOptions target;

  @Override
  public Integer call() throws IOException {
    PrintWriter out = spec.commandLine().getOut();
    try (Api api = target.connect()) {
      ManualPermit permit = target.find(api);
      out.println(
          "This lets "
              + String.join(", ", permit.workload().podNames())
              + " found a new ensemble.");
      out.println(
          "Members without data will start empty. If the data still exists on members that are"
              + " only");
      out.println("silent, it will be split from the new ensemble, or lost.");
      out.flush();
      if (!target.confirmed()) {
        spec.commandLine().getErr().println("kbguard: no permit was granted");
        return 1;
      }
      permit.grant();
      out.println("Granted. Unless it sees a leader, the kbguard server now replaces these pods.");
      out.flush();
      return 0;
    }
  }
}

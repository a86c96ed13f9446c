package io.kbguard.cli;

import io.kbguard.rules.Checker;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code kbguard rules}. */
@Command(name = "rules", description = "List the rules.")
final class RulesCommand implements Runnable {
  @Spec private CommandSpec spec;

  @Override
  public void run() {
    PrintWriter out = spec.commandLine().getOut();
    Checker.ruleIds().forEach(id -> out.printf("%-22s%s%n", id, RulePage.of(id).summary()));
    out.flush();
  }
}

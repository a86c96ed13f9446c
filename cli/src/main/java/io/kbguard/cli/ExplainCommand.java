package io.kbguard.cli;

import io.kbguard.rules.Checker;
import io.kbguard.rules.Names;
import io.kbguard.rules.Printable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code kbguard explain}. */
@Command(name = "explain", description = "Print a rule's page.")
final class ExplainCommand implements Runnable {
  @Spec private CommandSpec spec;

  @Parameters(paramLabel = "RULE", description = "A rule's id, as `kbguard rules` lists it.")
  private String rule = "";

  @Override
  public void run() {
    requireRule(rule, spec);
    spec.commandLine().getOut().append(RulePage.of(rule).text()).flush();
  }

  static void requireRule(String id, CommandSpec spec) {
    if (!Checker.ruleIds().contains(id)) {
      String hint =
          Names.closest(id, Checker.ruleIds())
              .map(close -> "did you mean " + close + "?")
              .orElse("`kbguard rules` lists them");
      throw new ParameterException(
          spec.commandLine(), "there is no rule '" + Printable.line(id) + "'; " + hint);
    }
  }
}

package io.kbguard.cli.lint;

import io.kbguard.linter.config.RuleFiles;
import io.kbguard.rules.Checker;
import io.kbguard.rules.NameHints;
import io.kbguard.rules.Printable;
import io.kbguard.rules.cel.CustomRule;
import io.kbguard.rules.format.FileValues;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code kbguard explain}. */
@Command(name = "explain", description = "Print a rule's page.")
public final class ExplainCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;

  @Parameters(
      paramLabel = "RULE",
      completionCandidates = CompletionCandidates.Rules.class,
      description = "A rule's id, as `kbguard rules` lists it.")
  private String rule = "";

  @Mixin private RuleOptions ruleFiles;

  @Override
  public Integer call() throws IOException {
    String id = FileValues.word(rule);
    List<CustomRule> custom =
        RuleFiles.idsWith(List.of()).contains(id) ? List.of() : ruleFiles.rulesHere();
    requireRule(id, RuleFiles.idsWith(custom), spec);
    spec.commandLine().getOut().append(RulePage.of(id, custom).text()).flush();
    return 0;
  }

  public static void requireRule(String id, CommandSpec spec) {
    requireRule(id, Checker.ruleIds(), spec);
  }

  private static void requireRule(String id, List<String> ids, CommandSpec spec) {
    if (!ids.contains(id)) {
      String hint =
          NameHints.closest(id, ids)
              .map(close -> "did you mean " + close + "?")
              .orElse("`kbguard rules` lists them");
      throw new ParameterException(
          spec.commandLine(), "there is no rule '" + Printable.line(id) + "'; " + hint);
    }
  }
}

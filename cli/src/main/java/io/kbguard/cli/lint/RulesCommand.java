package io.kbguard.cli.lint;

import io.kbguard.rules.Checker;
import io.kbguard.rules.cel.CustomRule;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code kbguard rules}. */
@Command(name = "rules", description = "List the rules.")
public final class RulesCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;
  @Mixin private RuleOptions ruleFiles;

  @Override
  public Integer call() throws IOException {
    List<CustomRule> custom = ruleFiles.rulesHere();
    PrintWriter out = spec.commandLine().getOut();
    Stream.concat(Checker.ruleIds().stream(), custom.stream().map(CustomRule::id))
        .forEach(id -> out.printf("%-23s %s%n", id, RulePage.of(id, custom).summary()));
    out.flush();
    return 0;
  }
}

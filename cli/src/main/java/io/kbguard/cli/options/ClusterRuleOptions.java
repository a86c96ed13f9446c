package io.kbguard.cli.options;

import io.kbguard.cli.lint.ExplainCommand;
import io.kbguard.cluster.admission.Mode;
import io.kbguard.cluster.admission.RuleModes;
import io.kbguard.rules.Rule;
import io.kbguard.rules.format.FileValues;
import io.kbguard.rules.model.Target;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options that set the static rules in a cluster, for the server and for its audit alike. */
public final class ClusterRuleOptions {
  @Spec private CommandSpec spec;

  @Option(
      names = "--kubeblocks",
      paramLabel = "VERSION",
      description = "A line (1.0, 1.1, 1.2) or an exact release. Default: ask the cluster.")
  private @Nullable Target target;

  @Option(
      names = "--rule",
      paramLabel = "RULE=MODE",
      split = ",",
      description =
          "Set a rule, or all, to enforce, warn or off. By default join-deadlock and"
              + " precondition-invalid are enforced, and the others warn.")
  private Map<String, Mode> modes = Map.of();

  public Optional<Target> target() {
    return Optional.ofNullable(target);
  }

  /** Returns the modes, each of which must name a built-in rule or one of {@code extra}. */
  public RuleModes modes(List<Rule> extra) {
    Map<String, Mode> byId = new LinkedHashMap<>();
    modes.forEach((id, mode) -> byId.put(FileValues.word(id), mode));
    byId.keySet().stream()
        .filter(id -> !id.equals(RuleModes.ALL))
        .filter(id -> extra.stream().noneMatch(rule -> rule.id().equals(id)))
        .forEach(id -> ExplainCommand.requireRule(id, spec));
    return new RuleModes(byId);
  }
}

package io.kbguard.engines;

import io.kbguard.rules.Checker;
import io.kbguard.rules.Finding;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.AddonScope;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.schema.Schemas;
import io.kbguard.rules.tree.Node;
import java.util.List;
import java.util.stream.Collectors;

/** Runs the rules for the tests of this package. */
final class Verdicts {
  private static final Checker CHECKER = new Checker(Schemas.shipped());

  private Verdicts() {}

  static List<Finding> check(List<Node> documents, String target, AddonScope scope) {
    return CHECKER.check(
        new Addon(Resource.in(documents), Target.parse(target), scope, Addon.Surroundings.NONE));
  }

  /** Returns the severities of the deadlocks and unread scripts, or "none". */
  static String of(List<Finding> findings) {
    String severities =
        findings.stream()
            .filter(finding -> finding.rule().matches("join-deadlock|not-checked"))
            .map(finding -> finding.severity().toString())
            .collect(Collectors.joining(" "));
    return severities.isEmpty() ? "none" : severities;
  }
}

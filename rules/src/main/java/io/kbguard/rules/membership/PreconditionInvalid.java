package io.kbguard.rules.membership;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Fix;
import io.kbguard.rules.NameHints;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.LifecycleAction;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.tree.Node;
import java.util.List;

/** A {@code preCondition} that KubeBlocks does not know. The CRD accepts any string there. */
public final class PreconditionInvalid implements Rule {
  private static final List<String> VALID =
      List.of("Immediately", "RuntimeReady", "ComponentReady", "ClusterReady");

  @Override
  public String id() {
    return "precondition-invalid";
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    for (LifecycleAction action : LifecycleAction.in(resource)) {
      Node value = action.preCondition();
      if (value.isPresent() && !VALID.contains(value.text())) {
        findings
            .error(
                value,
                "`%s` has the preCondition `%s`, which does not exist",
                action.name(),
                value.text())
            .effect(
                action.isProbe() ? "a probe ignores the field" : "the action fails on every call")
            .help(NameHints.suggest(value.text(), VALID, "remove the field"))
            .fix(Fix.spelling(value, VALID))
            .atMost(action.isProbe() ? Severity.WARNING : Severity.ERROR);
      }
    }
  }
}

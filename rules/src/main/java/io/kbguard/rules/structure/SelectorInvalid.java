package io.kbguard.rules.structure;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Rule;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.LifecycleAction;
import io.kbguard.rules.model.ReleaseLine;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.tree.Node;

/** A {@code targetPodSelector} that can pick no pod. */
public final class SelectorInvalid implements Rule {
  private static final String EFFECT = "the action finds no pod, and fails on every call";

  @Override
  public String id() {
    return "selector-invalid";
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    for (LifecycleAction action : LifecycleAction.in(resource)) {
      if (!action.isProbe()) {
        check(action, addon.target(), findings);
      }
    }
  }

  private static void check(LifecycleAction action, Target target, FindingCollector findings) {
    Node selector = action.selector();
    Node key = action.matchingKey();
    boolean ordinal = selector.text().equals("Ordinal");
    if (ordinal && target.line() == ReleaseLine.V1_0) {
      findings
          .error(
              selector,
              "`%s` selects by `Ordinal`, which KubeBlocks 1.0 does not implement",
              action.name())
          .effect(EFFECT)
          .help("select by `Role` or `Any`, or target KubeBlocks 1.1");
    } else if ((ordinal || selector.text().equals("Role")) && key.text().isBlank()) {
      findings
          .error(
              selector,
              "`%s` selects by `%s`, but has no `matchingKey` beside it",
              action.name(),
              selector.text())
          .effect(EFFECT)
          .help(
              "set `matchingKey` to "
                  + (ordinal ? "a pod's ordinal" : "a role's name")
                  + ", at the same level as the selector");
    } else if (ordinal && !key.text().matches("\\+?[0-9]+")) {
      findings
          .error(
              key,
              "`%s` selects by `Ordinal`, but its `matchingKey` is `%s`",
              action.name(),
              key.text())
          .effect(EFFECT)
          .help("use a pod's number, such as \"0\"");
    }
  }
}

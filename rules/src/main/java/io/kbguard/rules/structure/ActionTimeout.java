package io.kbguard.rules.structure;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Rule;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.LifecycleAction;
import io.kbguard.rules.model.ReleaseLine;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.SemVer;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.tree.Node;

/** A time limit or a retry interval that is not what its author expects. */
public final class ActionTimeout implements Rule {
  private static final long CAP_SECONDS = 60;
  private static final long ONE_MILLISECOND = 1_000_000;
  private static final SemVer FIRST_WITH_A_LIMIT = SemVer.of("1.0.1");

  @Override
  public String id() {
    return "action-timeout";
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    Target target = addon.target();
    boolean limited = target.exact().isEmpty() || target.isExactlyFrom(FIRST_WITH_A_LIMIT);
    for (LifecycleAction action : LifecycleAction.in(resource)) {
      Node timeout = action.node().get("timeoutSeconds");
      boolean uncapped =
          target.line() == ReleaseLine.V1_2 && action.node().get("nonBlocking").isTrue();
      if (limited && !uncapped && timeout.integer().orElse(0) > CAP_SECONDS) {
        findings
            .warning(
                timeout,
                "`%s` asks for %s seconds, but an action is cut off after %d at most",
                action.name(),
                timeout.text(),
                CAP_SECONDS)
            .effect("a slow call is killed early, and retried")
            .help(
                "use -1 for no limit"
                    + (target.line() == ReleaseLine.V1_2 ? ", or set `nonBlocking: true`" : ""));
      }
      checkInterval(action, findings);
    }
  }

  private static void checkInterval(LifecycleAction action, FindingCollector findings) {
    Node policy = action.node().get("retryPolicy");
    Node interval = policy.get("retryInterval");
    long nanoseconds = interval.integer().orElse(0);
    if (nanoseconds > 0
        && nanoseconds < ONE_MILLISECOND
        && !policy.get("retryIntervalSeconds").isPresent()) {
      findings
          .warning(
              interval, "the `retryInterval` of `%s` is %d nanoseconds", action.name(), nanoseconds)
          .effect("the retries follow each other at once")
          .help(
              "for seconds write "
                  + nanoseconds
                  + "000000000, or use `retryIntervalSeconds` where KubeBlocks has it");
    }
  }
}

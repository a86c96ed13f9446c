package io.kbguard.rules.structure;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Fix;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.tree.JsonTrees;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.util.Optional;

/** A key that stands twice in one mapping. */
public final class DuplicateKey implements Rule {
  @Override
  public String id() {
    return "duplicate-key";
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    // Only a text can repeat a key. What comes from a cluster has none, and so no positions.
    if (resource.node().span().line() == 0) {
      return;
    }
    resource
        .node()
        .walk(
            node -> {
              if (node.hasDuplicates()) {
                node.duplicates().forEach(duplicate -> report(duplicate, findings));
              }
            });
  }

  private static void report(Node.Duplicate duplicate, FindingCollector findings) {
    Node winner = duplicate.winner();
    boolean same = JsonTrees.toJson(winner).equals(JsonTrees.toJson(duplicate.replaced()));
    findings
        .add(
            Severity.WARNING,
            Place.key(winner),
            "the key `%s` appears twice in one mapping",
            winner.key())
        .effect(
            same
                ? "both have the same value today, but an edit of the first is lost"
                : "this value wins, and the first one is lost")
        .help("merge the two, or remove one")
        .fix(
            Optional.of(
                    Fix.ofField("Remove the repeated line", winner, Fix.Edit.REMOVE_REPEAT, "")
                        .safeIf(true))
                .filter(fix -> same && winner.hasText()));
  }
}

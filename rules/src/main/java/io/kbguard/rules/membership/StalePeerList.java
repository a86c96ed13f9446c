package io.kbguard.rules.membership;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.engine.DetectedEngine;
import io.kbguard.rules.engine.PeerTemplates;
import io.kbguard.rules.model.Container;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.FileTemplate;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.model.Var;
import io.kbguard.rules.tree.Node;
import java.util.Optional;

/** A list of members that stays as it is while the component scales. */
public final class StalePeerList implements Rule.OfDefinitions {
  private static final String EFFECT =
      "after scaling, new members are unknown to the old ones, or to themselves";

  @Override
  public String id() {
    return "stale-peer-list";
  }

  @Override
  public void check(Definition definition, FindingCollector findings) {
    for (FileTemplate template : definition.templates()) {
      for (Node file : template.files(definition.addon())) {
        checkRendering(definition, template, file, findings);
        checkOrdinals(definition, file, "`%s`", file.key(), findings);
      }
    }
    for (Var each : definition.vars()) {
      checkOrdinals(definition, each.node().get("value"), "`%s`", each.name(), findings);
    }
    for (Container container : definition.allContainers()) {
      for (Node env : container.node().get("env").items()) {
        checkOrdinals(definition, env.get("value"), "`%s`", env.get("name").text(), findings);
      }
      for (Node word : container.commandLine()) {
        checkOrdinals(definition, word, "the command of `%s`", container.name(), findings);
      }
    }
  }

  private static void checkRendering(
      Definition definition, FileTemplate template, Node file, FindingCollector findings) {
    Optional<PeerTemplates.VariableUse> use =
        template.externalManaged().isTrue()
            ? PeerTemplates.use(definition, file)
            : Optional.empty();
    if (use.isEmpty()) {
      return;
    }
    Rerendering refresh = Rerendering.of(definition, template);
    if (refresh == Rerendering.ALWAYS
        || refresh == Rerendering.PROBABLY
        || isKeptByJoinStep(definition, file)) {
      return;
    }
    Target target = definition.addon().target();
    FindingCollector.Draft finding =
        findings
            .warning(
                template.externalManaged(),
                "`%s` is built from `%s`, but %s",
                file.key(),
                use.get().variable(),
                refresh.reason(target))
            .effect(EFFECT)
            .help(Rerendering.cure(template, target));
    Rerendering.curableBy(target).ifPresent(finding::unlessSupplied);
  }

  private static boolean isKeptByJoinStep(Definition definition, Node file) {
    return definition.hasJoinStep()
        && DetectedEngine.in(definition)
            .filter(found -> found.peerFiles().contains(file))
            .isPresent();
  }

  private static void checkOrdinals(
      Definition definition, Node text, String holder, String name, FindingCollector findings) {
    PeerTemplates.FixedList list = PeerTemplates.fixedList(text).orElse(null);
    if (list != null && definition.canScale() && list.members() < definition.maxReplicas()) {
      findings
          .add(
              Severity.WARNING,
              list.place(),
              holder + " lists %d pods by hard-coded ordinal, but the component can scale",
              name,
              list.members())
          .effect(EFFECT)
          .help("build the list from a `podFQDNs` variable, or fix the size with `replicasLimit`");
    }
  }
}

package io.kbguard.rules.structure;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.ComponentRelease;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.LifecycleAction;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.tree.Node;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Actions that disagree on the one container or the one image that all of them share. */
public final class ActionConflict implements Rule.OfDefinitions {
  private static final String EFFECT =
      "KubeBlocks cannot build the action sidecar, so no pod appears";

  private record ActionSetting(LifecycleAction action, Node value) {}

  @Override
  public String id() {
    return "action-conflict";
  }

  @Override
  public void check(Definition definition, FindingCollector findings) {
    List<LifecycleAction> actions =
        definition.actions().stream()
            .filter(action -> action.exec().isMap() && !action.name().equals("availableProbe"))
            .toList();
    if (actions.size() < 2) {
      return;
    }
    report(
        actions.stream()
            .map(action -> new ActionSetting(action, action.exec().get("container")))
            .toList(),
        "container",
        findings);
    if (definition.releases().isEmpty()) {
      // A ComponentVersion could give them all one image.
      report(
              actions.stream()
                  .map(action -> new ActionSetting(action, action.exec().get("image")))
                  .toList(),
              "image",
              findings)
          .ifPresent(
              finding -> finding.unlessSupplied(ResourceKind.COMPONENT_VERSION, Severity.WARNING));
    }
    for (String version : definition.serviceVersions()) {
      Map<String, Node> images = definition.images(version);
      Optional<FindingCollector.Draft> conflict =
          report(
              actions.stream()
                  .map(action -> new ActionSetting(action, image(action, images)))
                  .toList(),
              "image",
              findings);
      if (conflict.isPresent()) {
        conflict
            .get()
            .effect("for the service version " + version + ", " + EFFECT)
            .related(
                definition.releases().stream().map(ComponentRelease::owner).distinct().toList());
        return;
      }
    }
  }

  private static Node image(LifecycleAction action, Map<String, Node> released) {
    Node own = action.exec().get("image");
    return action.isLifecycle()
        ? released.getOrDefault(Definition.imageKey(action.name()), own)
        : own;
  }

  /** Points at the first action that differs from what most of them say. */
  private static Optional<FindingCollector.Draft> report(
      List<ActionSetting> choices, String what, FindingCollector findings) {
    if (Node.texts(choices.stream().map(ActionSetting::value).toList()).stream()
            .distinct()
            .toList()
            .size()
        < 2) {
      return Optional.empty();
    }
    Map<String, List<ActionSetting>> byValue =
        choices.stream()
            .filter(choice -> choice.value().hasText())
            .collect(
                Collectors.groupingBy(
                    choice -> choice.value().text(), LinkedHashMap::new, Collectors.toList()));
    List<ActionSetting> ranked =
        byValue.values().stream()
            .sorted(Comparator.comparing(group -> -group.size()))
            .map(group -> group.get(0))
            .toList();

    ActionSetting usual = ranked.get(0);
    ActionSetting odd = ranked.get(1);
    return Optional.of(
        findings
            .error(
                odd.value(),
                "`%s` uses the %s `%s`, but `%s` uses `%s`",
                odd.action().name(),
                what,
                odd.value().text(),
                usual.action().name(),
                usual.value().text())
            .effect(EFFECT)
            .help("name one " + what + " for all actions; it is enough that one of them names it"));
  }
}

package io.kbguard.rules.shape;

import io.kbguard.rules.Findings;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Action;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.Kind;
import io.kbguard.rules.model.Release;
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

  private record Choice(Action action, Node value) {}

  @Override
  public String id() {
    return "action-conflict";
  }

  @Override
  public void check(Definition definition, Findings findings) {
    List<Action> actions =
        definition.actions().stream()
            .filter(action -> action.exec().isMap() && !action.name().equals("availableProbe"))
            .toList();
    if (actions.size() < 2) {
      return;
    }
    report(
        actions.stream().map(action -> new Choice(action, action.exec().get("container"))).toList(),
        "container",
        findings);
    if (definition.releases().isEmpty()) {
      // A ComponentVersion could give them all one image.
      report(
              actions.stream()
                  .map(action -> new Choice(action, action.exec().get("image")))
                  .toList(),
              "image",
              findings)
          .ifPresent(finding -> finding.unlessSupplied(Kind.COMPONENT_VERSION, Severity.WARNING));
    }
    for (String version : definition.serviceVersions()) {
      Map<String, Node> images = definition.images(version);
      Optional<Findings.Draft> conflict =
          report(
              actions.stream().map(action -> new Choice(action, image(action, images))).toList(),
              "image",
              findings);
      if (conflict.isPresent()) {
        conflict
            .get()
            .effect("for the service version " + version + ", " + EFFECT)
            .related(definition.releases().stream().map(Release::owner).distinct().toList());
        return;
      }
    }
  }

  private static Node image(Action action, Map<String, Node> released) {
    Node own = action.exec().get("image");
    return action.isLifecycle()
        ? released.getOrDefault(Definition.imageKey(action.name()), own)
        : own;
  }

  /** Points at the first action that differs from what most of them say. */
  private static Optional<Findings.Draft> report(
      List<Choice> choices, String what, Findings findings) {
    if (Node.texts(choices.stream().map(Choice::value).toList()).stream().distinct().toList().size()
        < 2) {
      return Optional.empty();
    }
    Map<String, List<Choice>> byValue =
        choices.stream()
            .filter(choice -> choice.value().hasText())
            .collect(
                Collectors.groupingBy(
                    choice -> choice.value().text(), LinkedHashMap::new, Collectors.toList()));
    List<Choice> ranked =
        byValue.values().stream()
            .sorted(Comparator.comparing(group -> -group.size()))
            .map(group -> group.get(0))
            .toList();

    Choice usual = ranked.get(0);
    Choice odd = ranked.get(1);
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

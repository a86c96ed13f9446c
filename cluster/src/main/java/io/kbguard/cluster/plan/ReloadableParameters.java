package io.kbguard.cluster.plan;

import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.NamePattern;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.tree.Node;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Tells whether an engine takes a changed parameter without a restart. */
final class ReloadableParameters {
  private ReloadableParameters() {}

  static boolean isReloadable(Definition definition, String key) {
    List<Node> covering = covering(definition);
    boolean reloads =
        definition.templates().stream()
                .anyMatch(template -> template.node().get("reconfigure").isMap())
            || definition.action("reconfigure").isPresent();
    return covering.stream().noneMatch(spec -> lists(spec, "staticParameters", key))
        && covering.stream()
            .filter(spec -> reloads || spec.get("reloadAction").isMap())
            .anyMatch(
                spec ->
                    spec.get("dynamicParameters").items().isEmpty()
                        ? !spec.get("staticParameters").items().isEmpty()
                        : lists(spec, "dynamicParameters", key));
  }

  /**
   * Returns the specs of the ParametersDefinitions that name a definition, or that its renderer
   * names.
   */
  private static List<Node> covering(Definition definition) {
    Set<String> rendered =
        definition.addon().all(ResourceKind.PARAM_CONFIG_RENDERER).stream()
            .filter(renderer -> isFor(renderer, definition))
            .flatMap(renderer -> renderer.spec().each("parametersDefs"))
            .map(Node::text)
            .collect(Collectors.toSet());
    return definition.addon().all(ResourceKind.PARAMETERS_DEFINITION).stream()
        .filter(each -> rendered.contains(each.name()) || isFor(each, definition))
        .map(Resource::spec)
        .toList();
  }

  private static boolean isFor(Resource resource, Definition definition) {
    Node pattern = resource.spec().get("componentDef");
    return pattern.hasText() && new NamePattern(pattern.text()).matches(definition.name());
  }

  private static boolean lists(Node spec, String list, String key) {
    return spec.each(list).anyMatch(each -> each.text().equals(key));
  }
}

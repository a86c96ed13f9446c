package io.kbguard.rules.membership;

import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.FileTemplate;
import io.kbguard.rules.model.ReleaseLine;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.model.SemVer;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.tree.Node;
import java.util.List;
import java.util.Optional;

/** Whether KubeBlocks renders a template again when its component scales. */
enum Rerendering {
  ALWAYS,
  /** The target is a 1.2 release that should. That is read from its source, not observed. */
  PROBABLY,
  /** Only the later releases of the 1.2 line do. */
  ON_LATER_RELEASES,
  NEVER;

  private static final SemVer FRESH_POD_LISTS = SemVer.of("1.2.0-alpha.3");

  static Rerendering of(Definition definition, FileTemplate template) {
    if (!template.externalManaged().isTrue()) {
      return ALWAYS;
    }
    Target target = definition.addon().target();
    List<Node> entries = rendererEntries(definition, template);
    if (target.line() != ReleaseLine.V1_2) {
      // One file's trigger renders the whole template again.
      boolean triggered =
          entries.stream()
              .flatMap(entry -> entry.each("reRenderResourceTypes"))
              .anyMatch(type -> type.text().equals("hscale"));
      return triggered ? ALWAYS : NEVER;
    }
    if (entries.isEmpty() && !hasParametersDefinition(definition, template)) {
      return NEVER;
    }
    return target.exact().isEmpty()
        ? ON_LATER_RELEASES
        : target.isExactlyFrom(FRESH_POD_LISTS) ? PROBABLY : NEVER;
  }

  /** Returns the kind of object that could refresh the template on this target, if any could. */
  static Optional<ResourceKind> curableBy(Target target) {
    if (target.line() != ReleaseLine.V1_2) {
      return Optional.of(ResourceKind.PARAM_CONFIG_RENDERER);
    }
    return target.isExactlyFrom(FRESH_POD_LISTS)
        ? Optional.of(ResourceKind.PARAMETERS_DEFINITION)
        : Optional.empty();
  }

  /** Says why a template of this kind keeps its first content. */
  String reason(Target target) {
    return switch (this) {
      case ON_LATER_RELEASES ->
          "is externalManaged, so KubeBlocks 1.2 before v" + FRESH_POD_LISTS + " leaves it stale";
      case PROBABLY ->
          "is externalManaged, and relies on " + target + " to render it again in time";
      case ALWAYS, NEVER ->
          "is externalManaged, and " + target + " does not render it again on scaling";
    };
  }

  /** Says how to make a template fresh. */
  static String cure(FileTemplate template, Target target) {
    return "remove `externalManaged` from `"
        + template.name()
        + "`, so that KubeBlocks keeps it current"
        + (target.line() == ReleaseLine.V1_2
            ? ""
            : "; or list `hscale` in `reRenderResourceTypes` for the file in a"
                + " ParamConfigRenderer");
  }

  private static List<Node> rendererEntries(Definition definition, FileTemplate template) {
    List<Node> renderers = covering(definition, ResourceKind.PARAM_CONFIG_RENDERER);
    if (renderers.isEmpty()) {
      return renderers;
    }
    List<String> files = template.files(definition.addon()).stream().map(Node::key).toList();
    boolean unseen = template.configMap(definition.addon()).isEmpty();
    return renderers.stream()
        .flatMap(spec -> spec.each("configs"))
        .filter(
            entry ->
                entry.get("templateName").hasText()
                    ? entry.get("templateName").text().equals(template.name())
                    : unseen || files.contains(entry.get("name").text()))
        .toList();
  }

  private static boolean hasParametersDefinition(Definition definition, FileTemplate template) {
    return covering(definition, ResourceKind.PARAMETERS_DEFINITION).stream()
        .anyMatch(spec -> spec.get("templateName").text().equals(template.name()));
  }

  private static List<Node> covering(Definition definition, ResourceKind kind) {
    return definition.addon().covering(kind, definition.name()).stream()
        .map(Resource::spec)
        .toList();
  }
}

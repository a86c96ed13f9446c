package io.kbguard.rules.parameters;

import io.kbguard.rules.cue.CueConstraint;
import io.kbguard.rules.cue.CueSchema;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.FileTemplate;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.tree.Node;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A ParametersDefinition, with the way to the config files that it describes. */
public record ParametersDefinition(Resource resource, Addon addon) {
  /**
   * A file of a definition's config template.
   *
   * @param format the {@code fileFormatConfig} by which KubeBlocks parses it
   */
  record ConfigFile(FileTemplate template, Node text, Node format) {}

  /** Returns those that apply to a definition, by themselves or through a renderer. */
  public static List<ParametersDefinition> of(Definition definition) {
    Addon addon = definition.addon();
    return Stream.concat(
            covering(ResourceKind.PARAMETERS_DEFINITION, definition),
            covering(ResourceKind.PARAM_CONFIG_RENDERER, definition)
                .flatMap(renderer -> renderer.spec().each("parametersDefs"))
                .flatMap(
                    name -> addon.named(ResourceKind.PARAMETERS_DEFINITION, name.text()).stream()))
        .distinct()
        .map(each -> new ParametersDefinition(each, addon))
        .toList();
  }

  /** Returns the ParametersDefinitions or the renderers that name a definition and its version. */
  public static Stream<Resource> covering(ResourceKind kind, Definition definition) {
    String version = definition.spec().get("serviceVersion").text();
    return definition.addon().covering(kind, definition.name()).stream()
        .filter(
            each ->
                !each.spec().get("serviceVersion").hasText()
                    || each.spec().get("serviceVersion").text().equals(version));
  }

  /** Returns the definitions that a ParametersDefinition or a renderer names by itself. */
  static List<Definition> owners(Resource holder, Addon addon) {
    return addon.definitions(holder.spec().get("componentDef")).stream()
        .filter(each -> covering(holder.kind().orElseThrow(), each).anyMatch(holder::equals))
        .toList();
  }

  /**
   * Returns the entries of {@code configs} that a {@code templateName} stands for: all, if it is
   * empty.
   */
  static List<FileTemplate> templates(Definition definition, Node templateName) {
    return definition
        .spec()
        .each("configs")
        .map(FileTemplate::new)
        .filter(each -> !templateName.hasText() || each.name().equals(templateName.text()))
        .toList();
  }

  public Node cue() {
    return resource.spec().get("parametersSchema", "cue");
  }

  Node topLevelKey() {
    return resource.spec().get("parametersSchema", "topLevelKey");
  }

  public CueSchema schema() {
    return CueSchema.of(cue().text(), addon);
  }

  public Map<String, CueConstraint> parameters() {
    return schema().parameters(topLevelKey().text());
  }

  List<Resource> renderers() {
    return addon.all(ResourceKind.PARAM_CONFIG_RENDERER).stream()
        .filter(
            renderer ->
                Node.texts(renderer.spec().get("parametersDefs").items()).contains(resource.name()))
        .toList();
  }

  List<ConfigFile> files() {
    String name = resource.spec().get("fileName").text();
    return Stream.concat(
            files(resource, resource.spec(), name),
            renderers().stream()
                .flatMap(
                    renderer ->
                        renderer
                            .spec()
                            .each("configs")
                            .filter(config -> config.get("name").text().equals(name))
                            .flatMap(config -> files(renderer, config, name))))
        .toList();
  }

  private Stream<ConfigFile> files(Resource holder, Node description, String name) {
    return owners(holder, addon).stream()
        .flatMap(definition -> templates(definition, description.get("templateName")).stream())
        .flatMap(
            template ->
                template.files(addon).stream()
                    .filter(file -> file.key().equals(name))
                    .map(
                        file ->
                            new ConfigFile(template, file, description.get("fileFormatConfig"))));
  }
}

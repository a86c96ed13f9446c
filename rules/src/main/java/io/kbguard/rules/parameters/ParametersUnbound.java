package io.kbguard.rules.parameters;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.NameHints;
import io.kbguard.rules.Rule;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.FileTemplate;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.tree.Node;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A ParametersDefinition or a renderer that KubeBlocks cannot tie to a config file. */
public final class ParametersUnbound implements Rule {
  private static final String NO_FILE = "the parameters apply to no file, so a reconfigure fails";

  @Override
  public String id() {
    return "parameters-unbound";
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    Node spec = resource.spec();
    if (resource.is(ResourceKind.PARAM_CONFIG_RENDERER)) {
      spec.each("configs")
          .forEach(
              config ->
                  checkFile(
                      resource, config.get("name"), config.get("templateName"), addon, findings));
    } else if (resource.is(ResourceKind.PARAMETERS_DEFINITION)) {
      checkFile(resource, spec.get("fileName"), spec.get("templateName"), addon, findings);
      checkBinding(resource, addon, findings);
      ParametersDefinition definition = new ParametersDefinition(resource, addon);
      checkRenderers(definition, findings);
      checkManaged(definition, findings);
    }
  }

  private static void checkFile(
      Resource holder, Node file, Node templateName, Addon addon, FindingCollector findings) {
    for (Definition owner :
        file.hasText() ? ParametersDefinition.owners(holder, addon) : List.<Definition>of()) {
      List<FileTemplate> templates = ParametersDefinition.templates(owner, templateName);
      List<String> files =
          templates.stream().flatMap(each -> each.files(addon).stream()).map(Node::key).toList();
      boolean inSight =
          !templates.isEmpty()
              && templates.stream().allMatch(each -> each.configMap(addon).isPresent());
      if (inSight && !files.contains(file.text())) {
        findings
            .error(
                file,
                "no config template of `%s` holds the file `%s`%s",
                owner.name(),
                file.text(),
                templateName.hasText() ? " under the name `" + templateName.text() + "`" : "")
            .effect(NO_FILE)
            .suggest(file, files, "add the file to the ConfigMap");
        return;
      }
    }
  }

  private static void checkBinding(Resource resource, Addon addon, FindingCollector findings) {
    Node spec = resource.spec();
    List<Definition> owners = ParametersDefinition.owners(resource, addon);
    List<String> lacking =
        Stream.of("templateName", "fileName", "fileFormatConfig")
            .filter(field -> !spec.get(field).isPresent())
            .toList();
    if (!owners.isEmpty() && !lacking.isEmpty()) {
      findings
          .error(
              spec.get("componentDef"),
              "the ParametersDefinition names a `componentDef`, but lacks %s",
              NameHints.quoted(lacking))
          .effect("KubeBlocks renders no config for the definition's Components")
          .help("set all three of `templateName`, `fileName` and `fileFormatConfig`");
    }
    Node file = spec.get("fileName");
    owners.stream()
        .flatMap(
            owner ->
                ParametersDefinition.covering(ResourceKind.PARAMETERS_DEFINITION, owner)
                    .takeWhile(other -> !other.equals(resource))
                    .filter(
                        other ->
                            file.hasText()
                                && other.spec().get("fileName").text().equals(file.text()))
                    .map(other -> Map.entry(owner, other)))
        .findFirst()
        .ifPresent(
            rival ->
                findings
                    .error(
                        file,
                        "`%s` describes the file `%s` of `%s` too",
                        rival.getValue().name(),
                        file.text(),
                        rival.getKey().name())
                    .effect("KubeBlocks renders no config for the definition's Components")
                    .help("narrow the `componentDef` of one of the two"));
  }

  /** Only a schema shows that the file has parameters which users are meant to change. */
  private static void checkManaged(ParametersDefinition definition, FindingCollector findings) {
    Node file = definition.resource().spec().get("fileName");
    List<FileTemplate> templates =
        definition.files().stream()
            .map(ParametersDefinition.ConfigFile::template)
            .filter(
                each ->
                    !each.externalManaged().isTrue() && !each.node().get("templateRef").isPresent())
            .toList();
    if (!templates.isEmpty() && !definition.parameters().isEmpty()) {
      findings
          .warning(
              file,
              "`%s` has parameters, but its config `%s` is not `externalManaged`",
              file.text(),
              templates.get(0).name())
          .effect(
              "KubeBlocks applies no parameter to that file, so a reconfigure never reaches the"
                  + " pods")
          .help("set `externalManaged: true` in that entry of the definition's `configs`");
    }
  }

  private static void checkRenderers(ParametersDefinition definition, FindingCollector findings) {
    Node file = definition.resource().spec().get("fileName");
    definition.renderers().stream()
        .filter(
            renderer ->
                file.hasText()
                    && !renderer.spec().get("configs").textsOf("name").contains(file.text()))
        .findFirst()
        .ifPresent(
            renderer ->
                findings
                    .warning(
                        file,
                        "the renderer `%s` lists this ParametersDefinition, but not its file `%s`",
                        renderer.name(),
                        file.text())
                    .related(List.of(renderer))
                    .effect(NO_FILE)
                    .suggest(
                        file,
                        renderer.spec().get("configs").textsOf("name"),
                        "add the file to the renderer's `configs`"));
  }
}

package io.kbguard.rules.model;

import io.kbguard.rules.tree.Node;
import java.util.List;

/** An OpsDefinition, with the way to the definitions whose pods it works on. */
public record OpsDefinition(Resource resource, Addon addon) {
  public Node spec() {
    return resource.spec();
  }

  public Node schema() {
    return spec().get("parametersSchema", "openAPIV3Schema");
  }

  /** Returns the names of the parameters that it declares. */
  public List<String> parameters() {
    return schema().get("properties").fields().stream().map(Node::key).toList();
  }

  /**
   * Returns the definitions that it may be run on. One that names none accepts any, and is taken to
   * be meant for those in sight.
   */
  public List<Definition> definitions() {
    List<Node> infos = spec().get("componentInfos").items();
    return !infos.isEmpty()
        ? addon.definitions(infos.stream().map(info -> info.get("componentDefinitionName")))
        : addon.scope() == AddonScope.WHOLE ? addon.definitions() : List.of();
  }

  /** Returns the extractor that a workload or an exec names, or an absent node. */
  public Node extractorOf(Node action) {
    return spec()
        .each("podInfoExtractors")
        .filter(each -> each.get("name").text().equals(action.get("podInfoExtractorName").text()))
        .findFirst()
        .orElseGet(Node::absent);
  }
}

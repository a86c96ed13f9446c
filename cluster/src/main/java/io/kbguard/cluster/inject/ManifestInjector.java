package io.kbguard.cluster.inject;

import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.tree.JsonTrees;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Injection for a whole set of manifests, as admission would store them one by one. */
public final class ManifestInjector {
  /** Hears of an object that has opted in, and stays as it is. */
  public interface RefusalListener {
    void add(Resource resource, InjectionException refusal);
  }

  private final Injector injector;

  public ManifestInjector(InjectionSettings settings) {
    injector = new Injector(settings);
  }

  /** Returns the objects in their order. One that has not changed is the very same object. */
  public List<Resource> inject(List<Resource> resources, RefusalListener refusals) {
    List<Resource> result = new ArrayList<>();
    for (Resource resource : resources) {
      try {
        result.add(injectOne(resource, resources));
      } catch (InjectionException refusal) {
        refusals.add(resource, refusal);
        result.add(resource);
      }
    }
    List<JsonNode> injected =
        result.stream()
            .filter(
                each ->
                    each.is(ResourceKind.COMPONENT_DEFINITION)
                        && each.spec().get("labels", InjectionMetadata.INJECTED).isPresent())
            .map(each -> JsonTrees.toJson(each.node()))
            .toList();
    if (!injected.isEmpty()) {
      result.replaceAll(
          each ->
              each.is(ResourceKind.COMPONENT_VERSION)
                  ? changed(each, Injector.version(JsonTrees.toJson(each.node()), injected))
                  : each);
    }
    return result;
  }

  private Resource injectOne(Resource resource, List<Resource> all) throws InjectionException {
    return switch (resource.kindName()) {
      case "ComponentDefinition" ->
          changed(resource, injector.definition(JsonTrees.toJson(resource.node()), all));
      case "Pod" -> changed(resource, injector.statefulPod(JsonTrees.toJson(resource.node())));
      case "StatefulSet" -> {
        JsonNode json = JsonTrees.toJson(resource.node());
        if (json.path("spec") instanceof ObjectNode spec && spec.has("template")) {
          spec.set("template", injector.statefulPod(spec.get("template")));
        }
        yield changed(resource, json);
      }
      default -> resource;
    };
  }

  private static Resource changed(Resource resource, JsonNode json) {
    return json.equals(JsonTrees.toJson(resource.node()))
        ? resource
        : new Resource(JsonTrees.toNode(json));
  }
}

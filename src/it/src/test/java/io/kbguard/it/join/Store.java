package io.kbguard.it.join;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.kbguard.it.harness.ApiServer;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** One namespace of the API server, read and written as trees. */
record Store(ApiServer api, String namespace) {
  /** The kinds that the stand-in for the controllers handles. */
  enum Type {
    POD("", "Pod"),
    CLAIM("", "PersistentVolumeClaim"),
    CONFIG_MAP("", "ConfigMap"),
    SECRET("", "Secret"),
    STATEFUL_SET("apps", "StatefulSet"),
    INSTANCE_SET("workloads.kubeblocks.io", "InstanceSet"),
    DEFINITION("apps.kubeblocks.io", "ComponentDefinition");

    private final ResourceDefinitionContext context;

    Type(String group, String kind) {
      context =
          new ResourceDefinitionContext.Builder()
              .withGroup(group)
              .withVersion("v1")
              .withKind(kind)
              .withPlural(kind.toLowerCase(Locale.ROOT) + "s")
              .withNamespaced(!kind.equals("ComponentDefinition"))
              .build();
    }
  }

  Optional<ObjectNode> get(Type type, String name) {
    return Optional.ofNullable(named(type, name).get()).map(this::tree);
  }

  ObjectNode create(Type type, ObjectNode object) {
    return tree(of(type, object).create());
  }

  /** Creates an object, or replaces it. One that was read must not have changed since. */
  void put(Type type, ObjectNode object) {
    of(type, object).createOr(existing -> existing.update());
  }

  void patch(Type type, String name, JsonNode changes) {
    named(type, name).patch(PatchContext.of(PatchType.JSON_MERGE), changes.toString());
  }

  void delete(Type type, String name) {
    named(type, name).delete();
  }

  private Resource<GenericKubernetesResource> named(Type type, String name) {
    var all = api.client().genericKubernetesResources(type.context);
    return type.context.isNamespaceScoped()
        ? all.inNamespace(namespace).withName(name)
        : all.withName(name);
  }

  private Resource<GenericKubernetesResource> of(Type type, ObjectNode object) {
    String group = Objects.toString(type.context.getGroup(), "");
    object
        .put("apiVersion", group.isEmpty() ? "v1" : group + "/v1")
        .put("kind", type.context.getKind());
    var item =
        api.client()
            .getKubernetesSerialization()
            .unmarshal(object.toString(), GenericKubernetesResource.class);
    var all = api.client().genericKubernetesResources(type.context);
    return type.context.isNamespaceScoped()
        ? all.inNamespace(namespace).resource(item)
        : all.resource(item);
  }

  private ObjectNode tree(GenericKubernetesResource object) {
    return (ObjectNode)
        JsonMapper.shared().readTree(api.client().getKubernetesSerialization().asJson(object));
  }
}

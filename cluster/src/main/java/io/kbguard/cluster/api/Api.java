package io.kbguard.cluster.api;

import com.google.common.base.Strings;
import com.google.common.collect.Maps;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.GenericKubernetesResourceList;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.FilterWatchListDeletable;
import io.fabric8.kubernetes.client.dsl.Informable;
import io.fabric8.kubernetes.client.dsl.NonNamespaceOperation;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.fabric8.kubernetes.client.utils.ApiVersionUtil;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.tree.JsonTrees;
import java.net.HttpURLConnection;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The API server, with objects as JSON trees, so that fields unknown to kbguard survive. */
public final class Api implements AutoCloseable {
  public static final ResourceDefinitionContext DEFINITIONS =
      type("apps.kubeblocks.io", "v1", "ComponentDefinition", false);
  public static final ResourceDefinitionContext VERSIONS =
      type("apps.kubeblocks.io", "v1", "ComponentVersion", false);
  public static final ResourceDefinitionContext WORKLOADS =
      type("workloads.kubeblocks.io", "v1", "InstanceSet", true);
  public static final ResourceDefinitionContext CRDS =
      type("apiextensions.k8s.io", "v1", "CustomResourceDefinition", false);
  public static final ResourceDefinitionContext DEPLOYMENTS =
      type("apps", "v1", "Deployment", true);
  public static final ResourceDefinitionContext PODS = type("", "v1", "Pod", true);
  public static final ResourceDefinitionContext CLAIMS =
      type("", "v1", "PersistentVolumeClaim", true);
  public static final ResourceDefinitionContext CONFIG_MAPS = type("", "v1", "ConfigMap", true);
  public static final ResourceDefinitionContext SECRETS = type("", "v1", "Secret", true);

  private static final List<ResourceDefinitionContext> WEBHOOK_CONFIGURATIONS =
      List.of(
          type("admissionregistration.k8s.io", "v1", "ValidatingWebhookConfiguration", false),
          type("admissionregistration.k8s.io", "v1", "MutatingWebhookConfiguration", false));

  private static final Duration REPLY_TIMEOUT = Duration.ofSeconds(20);
  private static final long PAGE = 100;
  private static final Pattern NAME = Pattern.compile("[a-z0-9][a-z0-9.-]*");
  private static final Set<Integer> OVERTAKEN = Set.of(404, 409);

  private final KubernetesClient client;
  private final KubernetesClient watchClient;

  /**
   * With no {@code kubeconfig}, connects as kubectl would, or else as the pod's service account.
   */
  public Api(Optional<Path> kubeconfig) {
    this(kubeconfig, Optional.empty());
  }

  /** Connects with one of the kubeconfig's contexts, in place of its current one. */
  public Api(Optional<Path> kubeconfig, Optional<String> context) {
    this(kubeconfig, context, REPLY_TIMEOUT);
  }

  Api(Optional<Path> kubeconfig, Optional<String> context, Duration replyTimeout) {
    this(ApiClients.of(kubeconfig, context, replyTimeout));
  }

  private Api(ApiClients clients) {
    client = clients.prompt();
    watchClient = clients.patient();
  }

  /** Connects for a program that has one try, in a pod that may have little CPU. */
  public static Api patient(Optional<Path> kubeconfig) {
    KubernetesClient patient = ApiClients.of(kubeconfig, Optional.empty(), REPLY_TIMEOUT).patient();
    return new Api(new ApiClients(patient, patient));
  }

  public static ResourceDefinitionContext type(
      String group, String version, String kind, boolean namespaced) {
    return new ResourceDefinitionContext.Builder()
        .withGroup(group)
        .withVersion(version)
        .withKind(kind)
        .withPlural(kind.toLowerCase(Locale.ROOT) + "s")
        .withNamespaced(namespaced)
        .build();
  }

  /** Returns the type of one of an addon's kinds, which have no namespace. */
  public static ResourceDefinitionContext type(ResourceKind kind) {
    return type(kind.group(), kind.version(), kind.toString(), false);
  }

  public static String nameOf(JsonNode object) {
    return object.at("/metadata/name").asString("");
  }

  public static String namespaceOf(JsonNode object) {
    return object.at("/metadata/namespace").asString("");
  }

  public static String uidOf(JsonNode object) {
    return object.at("/metadata/uid").asString("");
  }

  public static Instant createdAt(JsonNode object) {
    return Instant.parse(
        object.at("/metadata/creationTimestamp").asString(Instant.EPOCH.toString()));
  }

  public static boolean isDeleting(JsonNode object) {
    return object.at("/metadata/deletionTimestamp").isString();
  }

  /** Returns what a read gives, or nothing if RBAC forbids it. */
  public static <T> Optional<T> ifAllowed(Supplier<T> read) {
    try {
      return Optional.of(read.get());
    } catch (KubernetesClientException e) {
      if (e.getCode() == HttpURLConnection.HTTP_FORBIDDEN) {
        return Optional.empty();
      }
      throw e;
    }
  }

  public KubernetesClient client() {
    return client;
  }

  /** Returns the namespace of the current context. */
  public String defaultNamespace() {
    return Objects.requireNonNullElse(client.getNamespace(), "default");
  }

  /** Fails unless the API server replies at all. */
  public void requireAnswer() {
    try {
      client.raw("/version");
    } catch (KubernetesClientException e) {
      if (e.getCode() <= 0) {
        throw e;
      }
    }
  }

  /** A name that no object can have finds nothing, and never becomes part of a URL. */
  public Optional<JsonNode> get(ResourceDefinitionContext type, String namespace, String name) {
    if (!NAME.matcher(name).matches()
        || (type.isNamespaceScoped() && !NAME.matcher(namespace).matches())) {
      return Optional.empty();
    }
    return Optional.ofNullable(in(type, namespace).withName(name).get())
        .map(object -> json(type, object));
  }

  /** Returns a ConfigMap in the form that the rules read. */
  public Optional<Resource> configMap(String namespace, String name) {
    return get(CONFIG_MAPS, namespace, name).map(json -> new Resource(JsonTrees.toNode(json)));
  }

  /**
   * Lists objects by their labels. {@code namespace} is ignored for a kind that has none. Unless
   * its etcd reports progress, the API server reads every object of the namespace for this.
   */
  public List<JsonNode> list(
      ResourceDefinitionContext type, String namespace, Map<String, String> labels) {
    return collect(type, namespace, labels, new ListOptionsBuilder());
  }

  /** The same from the API server's cache, which is quick and may be out of date. */
  public List<JsonNode> listCached(
      ResourceDefinitionContext type, String namespace, Map<String, String> labels) {
    return select(type, namespace, labels)
        .list(new ListOptionsBuilder().withResourceVersion("0").build())
        .getItems()
        .stream()
        .map(object -> json(type, object))
        .toList();
  }

  /** Lists the objects in which a field has a value, which must be of the form of a name. */
  public List<JsonNode> listByField(
      ResourceDefinitionContext type, String namespace, String field, String value) {
    return NAME.matcher(value).matches()
        ? collect(
            type,
            namespace,
            Map.of(),
            new ListOptionsBuilder().withFieldSelector(field + "=" + value))
        : List.of();
  }

  private List<JsonNode> collect(
      ResourceDefinitionContext type,
      String namespace,
      Map<String, String> labels,
      ListOptionsBuilder options) {
    List<JsonNode> objects = new ArrayList<>();
    each(type, namespace, labels, options, objects::add);
    return Collections.unmodifiableList(objects);
  }

  /** Visits the objects of one namespace, or of all, with no more than a page of them in memory. */
  public void each(
      ResourceDefinitionContext type, Optional<String> namespace, Consumer<JsonNode> visitor) {
    each(type, namespace.orElse(""), Map.of(), new ListOptionsBuilder(), visitor);
  }

  private void each(
      ResourceDefinitionContext type,
      String namespace,
      Map<String, String> labels,
      ListOptionsBuilder options,
      Consumer<JsonNode> visitor) {
    String next = null;
    do {
      GenericKubernetesResourceList page =
          select(type, namespace, labels).list(options.withLimit(PAGE).withContinue(next).build());
      page.getItems().forEach(object -> visitor.accept(json(type, object)));
      next = page.getMetadata().getContinue();
    } while (!Strings.isNullOrEmpty(next));
  }

  /** Starts an informer on the objects with some labels in all namespaces. */
  public Informer<JsonNode> watch(ResourceDefinitionContext type, Map<String, String> labels) {
    return watch(type, labels, json -> json);
  }

  /** The same, but it keeps only what {@code convert} makes of each object. */
  public <T> Informer<T> watch(
      ResourceDefinitionContext type, Map<String, String> labels, Function<JsonNode, T> convert) {
    return watch(type.getPlural(), type, labels, convert);
  }

  /** The same, with a {@code title} that names the objects in messages. */
  public <T> Informer<T> watch(
      String title,
      ResourceDefinitionContext type,
      Map<String, String> labels,
      Function<JsonNode, T> convert) {
    return inform(
        title,
        type,
        watchClient.genericKubernetesResources(type).inAnyNamespace().withLabels(labels),
        convert);
  }

  /** Starts an informer on one object, for which RBAC need grant no more than that name. */
  public <T> Informer<T> watchOne(
      ResourceDefinitionContext type,
      String namespace,
      String name,
      Function<JsonNode, T> convert) {
    return inform(
        "the " + type.getKind() + " " + name,
        type,
        in(watchClient, type, namespace).withField("metadata.name", name),
        convert);
  }

  /** Starts informers on an installation's validating and mutating webhook configuration. */
  public Map<ResourceDefinitionContext, Informer<JsonNode>> watchWebhookConfigurations(
      String name) {
    return Maps.toMap(WEBHOOK_CONFIGURATIONS, type -> watchOne(type, "", name, json -> json));
  }

  private <T> Informer<T> inform(
      String title,
      ResourceDefinitionContext type,
      Informable<GenericKubernetesResource> source,
      Function<JsonNode, T> convert) {
    return new Informer<>(
        title,
        source.withLimit(PAGE).runnableInformer(0),
        client.getKubernetesSerialization(),
        object -> convert.apply(json(type, object)));
  }

  /** Lists the objects of a kind in all namespaces. */
  public List<JsonNode> listEverywhere(ResourceDefinitionContext type, Map<String, String> labels) {
    return list(type, "", labels);
  }

  /** Stores a new object. Returns false if there is one of that name. */
  public boolean create(ResourceDefinitionContext type, JsonNode object) {
    return unlessOvertaken(() -> in(type, namespaceOf(object)).resource(generic(object)).create());
  }

  /**
   * Stores an object in place of the version that it was read at. Returns false if that is gone.
   */
  public boolean replace(ResourceDefinitionContext type, JsonNode object) {
    return unlessOvertaken(() -> in(type, namespaceOf(object)).resource(generic(object)).update());
  }

  /** Writes the difference. Returns false if there is none, or if the object has changed since. */
  public boolean update(ResourceDefinitionContext type, JsonNode before, JsonNode after) {
    return !before.equals(after) && patch(type, before, Patches.atSameVersion(before, after));
  }

  /**
   * Gives an annotation its value in {@code after}, or removes it. Returns false if the annotation
   * has changed since, or the object is another. Other changes do not count, so a busy object can
   * be written.
   */
  public boolean updateAnnotation(
      ResourceDefinitionContext type, JsonNode before, JsonNode after, String key) {
    return patch(type, before, Patches.ofAnnotation(before, after, key));
  }

  private boolean patch(ResourceDefinitionContext type, JsonNode object, JsonNode patch) {
    PatchContext json =
        new PatchContext.Builder()
            .withPatchType(PatchType.JSON)
            .withFieldManager("kbguard")
            .build();
    try {
      return unlessOvertaken(() -> resource(type, object).patch(json, patch.toString()));
    } catch (KubernetesClientException e) {
      if (Patches.noLongerFits(e)) {
        return false;
      }
      throw e;
    }
  }

  /** Deletes an object, unless it has changed since it was read. */
  public boolean delete(ResourceDefinitionContext type, JsonNode object) {
    return unlessOvertaken(
        () ->
            resource(type, object)
                .lockResourceVersion(object.at("/metadata/resourceVersion").asString(""))
                .delete());
  }

  private io.fabric8.kubernetes.client.dsl.Resource<GenericKubernetesResource> resource(
      ResourceDefinitionContext type, JsonNode object) {
    return in(type, namespaceOf(object)).withName(nameOf(object));
  }

  private NonNamespaceOperation<
          GenericKubernetesResource,
          GenericKubernetesResourceList,
          io.fabric8.kubernetes.client.dsl.Resource<GenericKubernetesResource>>
      in(ResourceDefinitionContext type, String namespace) {
    return in(client, type, namespace);
  }

  private static NonNamespaceOperation<
          GenericKubernetesResource,
          GenericKubernetesResourceList,
          io.fabric8.kubernetes.client.dsl.Resource<GenericKubernetesResource>>
      in(KubernetesClient client, ResourceDefinitionContext type, String namespace) {
    var all = client.genericKubernetesResources(type);
    return type.isNamespaceScoped() ? all.inNamespace(namespace) : all;
  }

  private FilterWatchListDeletable<
          GenericKubernetesResource,
          GenericKubernetesResourceList,
          io.fabric8.kubernetes.client.dsl.Resource<GenericKubernetesResource>>
      select(ResourceDefinitionContext type, String namespace, Map<String, String> labels) {
    return namespace.isEmpty()
        ? client.genericKubernetesResources(type).inAnyNamespace().withLabels(labels)
        : in(type, namespace).withLabels(labels);
  }

  /** The items of a built-in kind's list do not say what they are. */
  private JsonNode json(ResourceDefinitionContext type, GenericKubernetesResource object) {
    return client
        .getKubernetesSerialization()
        .convertValue(object, ObjectNode.class)
        .put(
            "apiVersion",
            ApiVersionUtil.joinApiGroupAndVersion(
                Strings.emptyToNull(type.getGroup()), type.getVersion()))
        .put("kind", type.getKind());
  }

  private GenericKubernetesResource generic(JsonNode object) {
    return client
        .getKubernetesSerialization()
        .convertValue(object, GenericKubernetesResource.class);
  }

  public static boolean unlessOvertaken(Runnable write) {
    try {
      write.run();
      return true;
    } catch (KubernetesClientException e) {
      if (OVERTAKEN.contains(e.getCode())) {
        return false;
      }
      throw e;
    }
  }

  @Override
  public void close() {
    client.close();
  }
}

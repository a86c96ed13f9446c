package io.kbguard.cli.check;

import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.component.EnsembleReader;
import io.kbguard.cluster.component.StatefulSetOperator;
import io.kbguard.cluster.kubeblocks.KubeBlocksMetadata;
import io.kbguard.cluster.kubeblocks.ResourceTypes;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/**
 * The ensembles that a name stands for.
 *
 * @param cluster the name of their Cluster; empty if another operator runs them
 * @param title the object that was found, such as "the Component db-etcd"
 */
record NamedEnsembles(String title, String cluster, List<Ensemble> ensembles) {
  private static final Pattern WITH_KIND = Pattern.compile("(?i)(cluster|component|pod)s?/(.*)");

  /** Returns a name without any kind in front of it. */
  static String bare(String given) {
    Matcher match = WITH_KIND.matcher(given);
    return match.matches() ? match.group(2) : given;
  }

  /** Looks for a Cluster, a Component, a pod, and last another operator's object. */
  static NamedEnsembles find(Api api, EnsembleReader reader, String namespace, String given)
      throws IOException {
    Matcher match = WITH_KIND.matcher(given);
    String kind = match.matches() ? match.group(1).toLowerCase(Locale.ROOT) : "";
    String name = bare(given);
    Function<ResourceDefinitionContext, Optional<JsonNode>> get =
        type ->
            kind.isEmpty() || kind.equalsIgnoreCase(type.getKind())
                ? api.get(type, namespace, name)
                : Optional.empty();
    if (get.apply(ResourceTypes.CLUSTERS).isPresent()) {
      return new NamedEnsembles("the Cluster " + name, name, reader.of(namespace, name));
    }
    Optional<String> cluster =
        get.apply(ResourceTypes.COMPONENTS)
            .map(
                component -> KubeBlocksMetadata.label(component, KubeBlocksMetadata.CLUSTER_LABEL));
    if (cluster.isPresent()) {
      return new NamedEnsembles(
          "the Component " + name,
          cluster.get(),
          reader.named(namespace, cluster.get(), name).stream().toList());
    }
    Optional<JsonNode> pod = get.apply(Api.PODS);
    if (pod.isPresent()) {
      return of(
          reader
              .ofPod(pod.get())
              .orElseThrow(() -> new IOException("the pod " + name + " belongs to no Component")));
    }
    return Optional.of(name)
        .filter(each -> kind.isEmpty() || kind.equals("pod"))
        .flatMap(each -> ofMissingPod(api, reader, namespace, name))
        .or(() -> kind.isEmpty() ? ofOperator(reader, namespace, name) : Optional.empty())
        .map(NamedEnsembles::of)
        .orElseThrow(
            () ->
                new IOException(
                    "there is no %s %s in the namespace %s"
                        .formatted(
                            kind.isEmpty() ? "Cluster, Component or pod" : kind, name, namespace)));
  }

  private static NamedEnsembles of(Ensemble ensemble) {
    return ensemble.profile().operator().isPresent()
        ? new NamedEnsembles(ensemble.name(), "", List.of(ensemble))
        : new NamedEnsembles(
            "the Component " + ensemble.name(), ensemble.cluster(), List.of(ensemble));
  }

  /** A denial may name a member whose pod is gone. Its name begins with that of its Component. */
  private static Optional<Ensemble> ofMissingPod(
      Api api, EnsembleReader reader, String namespace, String pod) {
    return api.listCached(ResourceTypes.COMPONENTS, namespace, Map.of()).stream()
        .filter(each -> pod.startsWith(Api.nameOf(each) + "-"))
        .flatMap(
            each ->
                reader
                    .named(
                        namespace,
                        KubeBlocksMetadata.label(each, KubeBlocksMetadata.CLUSTER_LABEL),
                        Api.nameOf(each))
                    .stream())
        .filter(each -> each.wanted().contains(pod))
        .findFirst();
  }

  private static Optional<Ensemble> ofOperator(
      EnsembleReader reader, String namespace, String name) {
    return StatefulSetOperator.ALL.all().stream()
        .flatMap(operator -> Api.ifAllowed(() -> reader.runBy(operator, namespace, name)).stream())
        .flatMap(Optional::stream)
        .findFirst();
  }

  /** Returns those that are meant to run, of which there must be one. */
  List<Ensemble> running() throws IOException {
    List<Ensemble> running = ensembles.stream().filter(each -> !each.isEnding()).toList();
    if (running.isEmpty()) {
      throw new IOException(title + " is stopped, being deleted, or not yet created");
    }
    return running;
  }
}

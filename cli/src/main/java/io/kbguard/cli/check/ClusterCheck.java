package io.kbguard.cli.check;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.kbguard.cli.options.KubeOptions;
import io.kbguard.cli.options.ManifestFile;
import io.kbguard.cluster.addon.ListedAddons;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.ApiFailure;
import io.kbguard.cluster.guard.Assessment;
import io.kbguard.cluster.guard.ClusterInspector;
import io.kbguard.cluster.kubeblocks.ResourceTypes;
import io.kbguard.cluster.status.Observation;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.linter.InputException;
import io.kbguard.rules.tree.JsonTrees;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** The form of {@code kbguard check} that looks at a KubeBlocks Cluster. */
final class ClusterCheck implements CheckReport.Subject {
  private final Api api;
  private final ClusterInspector inspector;
  private final String namespace;
  private final String name;
  private final Optional<JsonNode> request;

  private ClusterCheck(
      Api api,
      ClusterInspector inspector,
      String namespace,
      String name,
      Optional<JsonNode> request) {
    this.api = api;
    this.inspector = inspector;
    this.namespace = namespace;
    this.name = name;
    this.request = request;
  }

  static CheckReport.Subject of(
      KubeOptions options, String name, Optional<String> file, Duration probeTime)
      throws IOException, InputException {
    Optional<JsonNode> request =
        file.isPresent() ? Optional.of(read(file.get(), name)) : Optional.empty();
    try {
      Api api = options.connect();
      String namespace =
          options
              .namespace()
              .or(() -> request.map(Api::namespaceOf).filter(own -> !own.isEmpty()))
              .orElseGet(api::defaultNamespace);
      ClusterInspector inspector =
          ClusterInspector.readOnly(
              api, new ListedAddons(api), Optional.empty(), probeTime, options.forwards());
      return new ClusterCheck(api, inspector, namespace, name, request);
    } catch (KubernetesClientException e) {
      throw ApiFailure.forCommand(e);
    }
  }

  private static JsonNode read(String file, String cluster) throws IOException, InputException {
    List<JsonNode> requests =
        ManifestFile.read(file).stream()
            .map(each -> JsonTrees.toJson(each.node()))
            .filter(each -> each.path("kind").asString("").matches("OpsRequest|Rollout"))
            .toList();
    if (requests.size() != 1) {
      throw new IOException(
          file + " must hold one OpsRequest or Rollout, but holds " + requests.size());
    }
    String target = requests.get(0).at("/spec/clusterName").asString("");
    if (!target.equals(cluster)) {
      throw new IOException(file + " has the clusterName `" + target + "`, not `" + cluster + "`");
    }
    return requests.get(0);
  }

  @Override
  public CheckReport ask() throws IOException, InterruptedException {
    try {
      JsonNode cluster =
          api.get(ResourceTypes.CLUSTERS, namespace, name)
              .orElseThrow(
                  () ->
                      new IOException(
                          "there is no Cluster " + name + " in the namespace " + namespace));
      if (request.isPresent()) {
        Assessment assessment = inspector.assess(cluster, request.get());
        return new CheckReport(
            statuses(assessment.observations()), Optional.of(assessment.verdict()));
      }
      List<EnsembleStatus> ensembles = statuses(inspector.observe(namespace, name));
      if (ensembles.isEmpty()) {
        throw new IOException("the Cluster " + name + " has no running Component");
      }
      return new CheckReport(ensembles, Optional.empty());
    } catch (KubernetesClientException e) {
      throw ApiFailure.forCommand(e);
    }
  }

  private static List<EnsembleStatus> statuses(List<Observation> observations) {
    return observations.stream().map(Observation::status).toList();
  }

  @Override
  public void close() throws IOException {
    api.close();
  }
}

package io.kbguard.cli.check;

import io.kbguard.cli.options.ManifestFile;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.guard.Assessment;
import io.kbguard.cluster.guard.ClusterInspector;
import io.kbguard.cluster.kubeblocks.ResourceTypes;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.linter.InputException;
import io.kbguard.rules.tree.JsonTrees;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** The form of {@code kbguard check} that looks at a Cluster, or at one of its Components. */
record ClusterCheck(
    Api api,
    ClusterInspector inspector,
    String namespace,
    String name,
    Optional<JsonNode> request,
    PlanOption plan)
    implements Report.Subject {

  /** Reads the one request in a file. Components and pods are named after their Cluster. */
  static JsonNode readRequest(String file, String given) throws IOException, InputException {
    List<JsonNode> requests =
        ManifestFile.read(file).stream()
            .map(each -> JsonTrees.toJson(each.node()))
            .filter(each -> each.path("kind").asString("").matches("OpsRequest|Rollout"))
            .toList();
    if (requests.size() != 1) {
      throw new IOException(
          file + " must hold one OpsRequest or Rollout, but holds " + requests.size());
    }
    String name = NamedEnsembles.bare(given);
    if (!name.startsWith(clusterOf(requests.get(0)) + "-")) {
      requireCluster(file, requests.get(0), name);
    }
    return requests.get(0);
  }

  private static String clusterOf(JsonNode request) {
    return request.at("/spec/clusterName").asString("");
  }

  private static void requireCluster(String title, JsonNode request, String cluster)
      throws IOException {
    if (!clusterOf(request).equals(cluster)) {
      throw new IOException(
          title + " has the clusterName `" + clusterOf(request) + "`, not `" + cluster + "`");
    }
  }

  @Override
  public Report ask() throws IOException, InterruptedException {
    NamedEnsembles named = NamedEnsembles.find(api, inspector.ensembles(), namespace, name);
    Optional<Plan> described = plan.parse();
    if (request.isEmpty() && described.isEmpty()) {
      return CheckReport.of(inspector.observe(named.running()), Optional.empty());
    }
    Optional<JsonNode> cluster = api.get(ResourceTypes.CLUSTERS, namespace, named.cluster());
    Assessment assessment;
    if (request.isPresent()) {
      requireCluster("the request", request.get(), named.cluster());
      assessment =
          inspector.assess(
              cluster.orElseThrow(
                  () ->
                      new IOException(
                          "there is no Cluster "
                              + named.cluster()
                              + " in the namespace "
                              + namespace)),
              request.get());
    } else {
      List<Ensemble> running = named.running();
      plan.requireKnown(
          described.get(), running.stream().flatMap(each -> each.wanted().stream()).toList());
      assessment = inspector.assess(described.get(), running, cluster);
    }
    return CheckReport.of(assessment.observations(), Optional.of(assessment.verdict()));
  }
}

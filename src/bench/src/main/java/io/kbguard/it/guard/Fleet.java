package io.kbguard.it.guard;

import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.Crd;
import io.kbguard.it.harness.Identity;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Clusters in one namespace, each with one Component that has the join step. Their objects are of
 * the size that KubeBlocks gives them. The pods of many Clusters may stand for the same processes.
 */
final class Fleet {
  static final String NAMESPACE = "default";
  private static final int WRITERS = 6;

  final ApiServer api = ApiServer.bare();

  Fleet() {
    api.installCrds(Crd.values());
  }

  /** Adds the Clusters {@code PREFIX0} and so on, with a pod for each of the voters' founders. */
  void add(String prefix, int count, Voters voters)
      throws InterruptedException, ExecutionException {
    Definition definition = Definition.of(voters, Definition.Trait.JOIN_STEP);
    String compDef = definition.store(api);
    ExecutorService writers = Executors.newFixedThreadPool(WRITERS);
    try {
      List<Future<?>> written = new ArrayList<>();
      for (int number = 0; number < count; number++) {
        FleetManifests manifests = new FleetManifests(prefix + number, compDef, voters);
        written.add(writers.submit(() -> store(manifests, voters)));
      }
      for (Future<?> each : written) {
        each.get();
      }
    } finally {
      writers.shutdownNow();
    }
  }

  private void store(FleetManifests manifests, Voters voters) {
    create("/apis/" + Component.APPS, "clusters", manifests.cluster());
    create("/apis/" + Component.APPS, "components", manifests.component());
    JsonNode workload =
        create("/apis/workloads.kubeblocks.io/v1", "instancesets", manifests.workload());
    for (int ordinal : voters.founders) {
      JsonNode pod = create("/api/v1", "pods", manifests.pod(ordinal, workload));
      setStatus("/api/v1", "pods", pod, manifests.podStatus(ordinal));
    }
    setStatus(
        "/apis/workloads.kubeblocks.io/v1", "instancesets", workload, manifests.workloadStatus());
  }

  private JsonNode create(String root, String plural, String object) {
    return JsonMapper.shared().readTree(send("POST", path(root, plural), object, 201));
  }

  private void setStatus(String root, String plural, JsonNode object, String status) {
    String name = object.at("/metadata/name").asString();
    ((ObjectNode) object).set("status", JsonMapper.shared().readTree(status));
    send("PUT", path(root, plural) + "/" + name + "/status", object.toString(), 200);
  }

  /** Deletes a Cluster's Lease, so that the next verdict that lets a pod go must write one. */
  void forget(String cluster) {
    String leases = path("/apis/coordination.k8s.io/v1", "leases");
    send("DELETE", leases + "/kbguard-" + cluster + "-db", "", 200, 404);
  }

  /** Returns the length of a stored pod's JSON. */
  int podBytes(String cluster) {
    return send("GET", path("/api/v1", "pods") + "/" + cluster + "-db-0", "", 200).length();
  }

  private static String path(String root, String plural) {
    return root + "/namespaces/" + NAMESPACE + "/" + plural;
  }

  private String send(String method, String path, String body, Integer... expected) {
    HttpResponse<String> reply =
        Identity.shared()
            .send(
                HttpRequest.newBuilder(URI.create(api.url() + path))
                    .header(
                        "Authorization",
                        "Bearer " + api.client().getConfiguration().getAutoOAuthToken())
                    .header("Content-Type", "application/json")
                    .method(method, HttpRequest.BodyPublishers.ofString(body)));
    if (!List.of(expected).contains(reply.statusCode())) {
      throw new AssertionError(method + " " + path + ": " + reply.body());
    }
    return reply.body();
  }
}

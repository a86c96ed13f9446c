package io.kbguard.cluster.plan;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.Verdict;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Writes the OpsRequest that would carry out a plan which a person has only described. The guards
 * then read it as they read any other.
 */
public final class ProposedRequests {
  private ProposedRequests() {}

  /**
   * Returns the request for a plan other than an eviction. A plan that names nobody is a restart.
   *
   * @param ensembles those that the plan is meant for, all of one Cluster
   * @throws IOException if no one request does that; its message says why
   */
  public static JsonNode of(Plan plan, List<Ensemble> ensembles) throws IOException {
    ObjectNode request = JsonNodeFactory.instance.objectNode().put("kind", "OpsRequest");
    ObjectNode spec = request.putObject("spec").put("clusterName", ensembles.get(0).cluster());
    if (!plan.join().isEmpty()) {
      if (ensembles.size() > 1) {
        throw new IOException(
            "name the Component that is to grow: "
                + String.join(" or ", ensembles.stream().map(Ensemble::name).toList()));
      }
      entry(spec, "HorizontalScaling", ensembles.get(0))
          .putObject("scaleOut")
          .put("replicaChanges", plan.join().size());
      return request;
    }
    for (Ensemble each : ensembles) {
      List<String> leave = each.wanted().stream().filter(plan.leave()::contains).toList();
      List<String> wipe = each.wanted().stream().filter(plan.wipe()::contains).toList();
      Optional<String> candidate = plan.candidate().filter(each.wanted()::contains);
      if (!leave.isEmpty()) {
        leave.forEach(
            entry(spec, "HorizontalScaling", each)
                    .putObject("scaleIn")
                    .putArray("onlineInstancesToOffline")
                ::add);
      } else if (!wipe.isEmpty()) {
        ArrayNode instances =
            entry(spec, "RebuildInstance", each).put("inPlace", true).putArray("instances");
        wipe.forEach(pod -> instances.addObject().put("name", pod));
      } else if (candidate.isPresent()) {
        entry(spec, "Switchover", each)
            .put("instanceName", candidate.get())
            .put("candidateName", candidate.get());
      } else if (plan.isEmpty()) {
        entry(spec, "Restart", each);
      }
    }
    return request;
  }

  /** Returns the removal of the shards that a plan's members belong to. */
  public static Disruption shardRemoval(Plan plan, JsonNode cluster, List<Ensemble> ensembles)
      throws IOException {
    List<Ensemble> shards =
        ensembles.stream()
            .filter(each -> !Collections.disjoint(each.wanted(), plan.leave()))
            .toList();
    for (Ensemble each : shards) {
      if (each.sharding().isEmpty()) {
        throw new IOException(each.name() + " is not a shard");
      }
    }
    return new Disruption(
        cluster,
        Disruption.GuardedObject.cluster(Api.nameOf(cluster)),
        Disruption.Moment.STORED,
        EnsemblePlan.of(shards, shard -> Stream.of(ShardRemovals.of(shard))),
        Verdict.SAFE,
        ledgers -> Optional.empty(),
        shards);
  }

  private static ObjectNode entry(ObjectNode spec, String type, Ensemble ensemble) {
    return spec.put("type", type)
        .withArray(RequestPlans.entriesAt(type))
        .addObject()
        .put("componentObjectName", ensemble.name());
  }
}

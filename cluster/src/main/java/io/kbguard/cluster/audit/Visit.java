package io.kbguard.cluster.audit;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.guard.Inspected;
import io.kbguard.cluster.guard.Inspector;
import io.kbguard.cluster.guard.Kinds;
import io.kbguard.cluster.guard.Started;
import io.kbguard.ensemble.safety.Judgement;
import io.kbguard.ensemble.safety.Reason;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** One look at a Cluster: its ensembles, and the requests at the head of its queue. */
final class Visit {
  private static final Set<Reason> PASSING = EnumSet.of(Reason.BUSY, Reason.ELECTING);

  private final Api api;
  private final Inspector inspector;
  private final boolean guarded;
  private final Patience patience;

  /** {@code guarded} is false where the guards hold nothing back. */
  Visit(Api api, Inspector inspector, boolean guarded, Patience patience) {
    this.api = api;
    this.inspector = inspector;
    this.guarded = guarded;
    this.patience = patience;
  }

  List<Item> items(Census.Stop stop) throws InterruptedException {
    String namespace = stop.cluster().namespace();
    String name = stop.cluster().name();
    Optional<JsonNode> cluster =
        stop.busy() ? api.get(Kinds.CLUSTERS, namespace, name) : Optional.empty();
    List<JsonNode> requests =
        cluster.stream()
            .flatMap(each -> Started.names(each).stream())
            .flatMap(each -> api.get(Kinds.REQUESTS, namespace, each).stream())
            .toList();
    List<Item> items =
        new ArrayList<>(
            of(inspector.inspect(namespace, name, stop.components()), requests, patience));
    for (JsonNode request : requests) {
      if (guarded && waits(request) && !inspector.isOverridden(cluster.orElseThrow(), request)) {
        heldBack(cluster.orElseThrow(), request).ifPresent(items::add);
      }
    }
    return items;
  }

  /** Returns what there is to say of a Cluster's ensembles, while some requests run on it. */
  static List<Item> of(List<Inspected> ensembles, List<JsonNode> requests, Patience patience) {
    Optional<Instant> scaling =
        requests.stream()
            .filter(request -> request.at("/spec/type").asString("").equals("HorizontalScaling"))
            .map(Api::createdAt)
            .min(Comparator.naturalOrder());
    Set<String> pods = new HashSet<>();
    for (Inspected ensemble : ensembles) {
      pods.addAll(ensemble.wanted());
      pods.addAll(ensemble.pods().keySet());
    }
    List<Item> items = new ArrayList<>();
    for (Inspected ensemble : ensembles) {
      Scale scale = Scale.of(ensemble, scaling);
      if (ensemble.replicated()) {
        items.addAll(new Members(ensemble, scale, pods, patience).items());
      }
      new StuckScaleOut(ensemble, scale, patience).item().ifPresent(items::add);
      new StuckLeave(ensemble, scale, patience).item().ifPresent(items::add);
    }
    return items;
  }

  /** The guards judge a request when it leaves Pending, and never hold it back afterwards. */
  private static boolean waits(JsonNode request) {
    return request.at("/status/phase").asString("Pending").equals("Pending")
        && !request.at("/spec/cancel").asBoolean(false)
        && !Api.isDeleting(request);
  }

  private Optional<Item> heldBack(JsonNode cluster, JsonNode request) throws InterruptedException {
    Optional<Judgement.Denial> denial;
    try {
      denial = inspector.judge(cluster, request).verdict().denial();
    } catch (IOException concernsNothingThatRuns) {
      return Optional.empty();
    }
    return denial
        .filter(
            each -> !PASSING.contains(each.reason()) || !patience.isRecent(Api.createdAt(request)))
        .map(
            each ->
                Item.of(
                        Subject.of(request),
                        "held-back",
                        Item.Level.ERROR,
                        "it waits at the head of the queue of the Cluster %s, and the guards refuse to let it start: %s"
                            .formatted(Api.nameOf(cluster), each.finding()),
                        each.advice()
                            + ", or cancel it (spec.cancel: true). A repair with `force: true`"
                            + " skips the queue")
                    .because(each.reason().id()));
  }
}

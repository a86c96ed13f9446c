package io.kbguard.engines.etcd.workload;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.Patches;
import io.kbguard.cluster.inject.StepContainer;
import io.kbguard.cluster.kubeblocks.Pods;
import io.kbguard.cluster.workload.InjectedWorkloads;
import io.kbguard.cluster.workload.Workload;
import io.kbguard.engines.etcd.client.EtcdClient;
import io.kbguard.engines.etcd.client.LiveCluster;
import io.kbguard.engines.etcd.client.MemberList;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import tools.jackson.databind.JsonNode;

/**
 * Replaces the pods of an etcd that the join step would cure. An init container does not run again
 * when its engine restarts, so nothing else gives the step another look at them.
 */
final class FailedMembers {
  private static final int MAX_REPLACEMENTS = 3;
  private static final Duration PAUSE = Duration.ofSeconds(20);
  private static final int RESTARTS = 2;

  /** etcd exits with 0 once it is removed, with 1 on a fatal error, and with 2 on a panic. */
  private static final int FATAL = 1;

  private static final int PANIC = 2;

  /** Why a pod should go, and how often that is worth trying. */
  private record ReplacementCause(String text, int attempts) {}

  /** How often a pod of one name was replaced since it last served. */
  private record Attempts(int count, Instant next) {}

  private final Api api;
  private final InjectedWorkloads injected;
  private final Map<String, Map<String, Attempts>> attempts = new ConcurrentHashMap<>();

  FailedMembers(InjectedWorkloads injected) {
    this.api = injected.api();
    this.injected = injected;
  }

  void retain(Set<String> uids) {
    attempts.keySet().retainAll(uids);
  }

  /** Looks at each pod outside the largest of the live clusters, of which there must be one. */
  void replace(
      Workload workload,
      StepContainer step,
      List<JsonNode> pods,
      EtcdClient etcd,
      List<LiveCluster> live) {
    Map<String, Attempts> made =
        attempts.computeIfAbsent(Api.uidOf(workload.json()), uid -> new ConcurrentHashMap<>());
    LiveCluster largest = live.get(0);
    List<String> wanted = workload.podNames();
    boolean majority = largest.isMajorityOf(wanted.size());
    made.keySet().removeIf(name -> !wanted.contains(name) || largest.voters().containsKey(name));
    for (JsonNode pod : pods) {
      String name = Api.nameOf(pod);
      Attempts before = made.getOrDefault(name, new Attempts(0, Instant.MIN));
      if (!wanted.contains(name)
          || largest.voters().containsKey(name)
          || Pods.address(pod).isEmpty()
          || Api.isDeleting(pod)
          || Instant.now().isBefore(before.next())) {
        continue;
      }
      Optional<MemberList> own =
          live.stream()
              .flatMap(each -> Optional.ofNullable(each.voters().get(name)).stream())
              .findAny();
      Optional<ReplacementCause> cause =
          own.isPresent() ? Optional.empty() : exits(step, pod, largest.view());
      if (cause.isEmpty() && majority) {
        cause = own.or(() -> peerPortList(etcd, step, pod)).flatMap(list -> strays(list, largest));
      }
      if (cause.isPresent()
          && before.count() < cause.get().attempts()
          && !injected.isLeaving(workload, name)
          && injected.replace(
              workload,
              pod,
              "whose etcd " + cause.get().text() + ", so that its join step runs again")) {
        int count = before.count() + 1;
        made.put(name, new Attempts(count, Instant.now().plus(PAUSE.multipliedBy(count))));
      }
    }
  }

  /** Two answers from one cluster may differ by a change under way, but never in all voters. */
  private static Optional<ReplacementCause> strays(MemberList list, LiveCluster real) {
    MemberList view = real.view();
    boolean live = list.selfId() != 0;
    boolean apart =
        list.clusterId() != view.clusterId()
            || (live
                && Collections.disjoint(
                    list.voterIds(),
                    real.voters().values().stream().map(MemberList::selfId).toList()));
    // The step would not give up data for a cluster that has none, so neither should the pod go.
    return apart && !(view.unused() && live && !list.unused())
        ? Optional.of(
            new ReplacementCause(
                "runs another cluster than a majority of the pods", MAX_REPLACEMENTS))
        : Optional.empty();
  }

  private static Optional<MemberList> peerPortList(
      EtcdClient etcd, StepContainer step, JsonNode pod) {
    try {
      MemberList list =
          etcd.peerPortList(Pods.address(pod), Integer.parseInt(step.option("--peer-port")));
      return Optional.of(list)
          .filter(any -> list.members().stream().anyMatch(member -> EtcdPods.isAt(member, pod)));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  private Optional<ReplacementCause> exits(StepContainer step, JsonNode trimmed, MemberList view) {
    Optional<JsonNode> ended =
        api.get(Api.PODS, Api.namespaceOf(trimmed), Api.nameOf(trimmed))
            .flatMap(pod -> engineStatus(step, pod))
            .filter(status -> status.path("restartCount").asInt(0) >= RESTARTS)
            .filter(status -> !status.path("state").has("running"))
            .map(
                status ->
                    status.at(status.path("state").has("terminated") ? "/state" : "/lastState"))
            .map(state -> state.path("terminated"))
            .filter(end -> !end.path("reason").asString("").equals("OOMKilled"));
    int code = ended.map(end -> end.path("exitCode").asInt(-1)).orElse(-1);
    if (code < 0 || code > PANIC) {
      return Optional.empty();
    }
    // For a member in good standing, a fatal error is more often a bad setting than lost data.
    boolean hasRun =
        view.members().stream()
            .anyMatch(member -> member.started() && EtcdPods.isAt(member, trimmed));
    return Optional.of(
        new ReplacementCause(
            "keeps exiting with status " + code + " beside a live cluster",
            code == FATAL && hasRun ? 1 : MAX_REPLACEMENTS));
  }

  private static Optional<JsonNode> engineStatus(StepContainer step, JsonNode pod) {
    return step.engineContainer(pod.path("spec"))
        .map(container -> container.path("name").asString(""))
        .flatMap(name -> Patches.named(pod.at("/status/containerStatuses"), name));
  }
}

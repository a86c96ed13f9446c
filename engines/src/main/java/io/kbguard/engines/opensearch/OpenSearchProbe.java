package io.kbguard.engines.opensearch;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import io.kbguard.cluster.kubeblocks.JsonFields;
import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.MemberEntry;
import io.kbguard.ensemble.probe.MemberMatching;
import io.kbguard.ensemble.probe.MemberReports;
import io.kbguard.ensemble.probe.ProbeHttp;
import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.probe.ProbeRun;
import io.kbguard.ensemble.safety.CurrentCopies;
import io.kbguard.ensemble.safety.Majority;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.MemberStatus.State;
import io.kbguard.ensemble.safety.MemberStatus.Vote;
import io.kbguard.ensemble.safety.Snapshot;
import io.kbguard.ensemble.safety.Snapshot.Status;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Asks each node whom it follows, and the master for the voters and the shards. */
final class OpenSearchProbe {
  private final MemberReports<NodeReport> reports;
  private final List<NodeReport> masters;
  private final Optional<NodeReport> master;
  private final MemberMatching matching;
  private final Map<String, String> names = new HashMap<>();

  /** {@code handsOver} says that a memberLeave moves the vote of a leaving node to another. */
  private OpenSearchProbe(MemberReports<NodeReport> reports, boolean handsOver) {
    this.reports = reports;
    masters =
        reports.primaries(
            NodeReport::isMaster,
            each ->
                reports.all().stream()
                    .anyMatch(other -> !other.isMaster() && other.master().equals(each.id())));
    master = masters.stream().filter(each -> masters.size() == 1).findFirst();
    matching =
        reports.matching(
            master.map(each -> entries(each.state(), handsOver)).orElse(List.of()), NodeReport::id);
    for (Endpoint each : reports.endpoints()) {
      matching.memberEntry(each).ifPresent(entry -> names.put(entry.id(), each.name()));
    }
  }

  static Snapshot ask(ProbeRequest request) throws InterruptedException {
    ProbeHttp.WARM_UP.ensureDone();
    try (ProbeRun run = new ProbeRun(request.timeout())) {
      MemberReports<NodeReport> reports =
          MemberReports.start(
              run, request.members(), endpoint -> () -> NodeReport.read(run, endpoint));
      run.awaitAll();
      return new OpenSearchProbe(reports, !request.leaving().isEmpty()).snapshot();
    }
  }

  /** The voting configuration keeps the id of a node that has gone. Elasticsearch 6 has none. */
  private List<MemberEntry> entries(JsonNode state, boolean handsOver) {
    Set<String> voters =
        new LinkedHashSet<>(
            JsonFields.strings(state.at("/metadata/cluster_coordination/last_committed_config")));
    boolean everyEligible = handsOver || voters.isEmpty();
    reports.all().stream()
        .filter(each -> everyEligible && each.mayBeMaster() && state.path("nodes").has(each.id()))
        .forEach(each -> voters.add(each.id()));
    return Stream.concat(state.path("nodes").propertyNames().stream(), voters.stream())
        .distinct()
        .map(
            id -> {
              JsonNode node = state.path("nodes").path(id);
              String name = node.path("name").asString(id);
              String host = node.path("transport_address").asString("").replaceFirst(":\\d+$", "");
              return new MemberEntry(
                  id,
                  name,
                  voters.contains(id) ? Vote.VOTER : Vote.NON_VOTER,
                  List.of(name, host),
                  List.of());
            })
        .toList();
  }

  private Snapshot snapshot() {
    Set<String> heard = Endpoint.names(reports.where(each -> true));
    Set<String> absent =
        Endpoint.names(reports.endpoints().stream().filter(each -> !follows(each)).toList());
    Set<String> dataNodes =
        Sets.union(
            Endpoint.names(reports.where(NodeReport::holdsData)), Sets.difference(absent, heard));
    Multiset<CurrentCopies.Placement> placements = HashMultiset.create();
    master.stream()
        .flatMap(each -> each.state().at("/routing_table/indices").valueStream())
        .flatMap(index -> index.path("shards").valueStream())
        .forEach(copies -> placements.add(placement(copies, absent, dataNodes.size())));
    return Snapshot.of(
        reports.members(matching, this::member),
        master.isPresent() ? Status.LED : masters.isEmpty() ? Status.NO_LEADER : Status.SPLIT,
        master.isPresent()
            ? ""
            : (masters.isEmpty() ? "no" : "more than one") + " node is the master",
        new Majority(),
        new CurrentCopies("shard", placements, dataNodes));
  }

  private boolean follows(Endpoint node) {
    return reports
        .of(node)
        .map(NodeReport::master)
        .filter(id -> master.map(NodeReport::id).equals(Optional.of(id)))
        .isPresent();
  }

  /**
   * The routing table does not say where an unassigned copy lay, so any absent node may have it.
   */
  private CurrentCopies.Placement placement(JsonNode copies, Set<String> absent, int dataNodes) {
    Set<String> holders = new HashSet<>();
    Set<String> started = new HashSet<>();
    for (JsonNode copy : copies) {
      Optional<String> node =
          copy.path("node").stringValueOpt().map(id -> names.getOrDefault(id, id));
      holders.addAll(node.map(Set::of).orElse(absent));
      node.filter(each -> copy.path("state").asString("").matches("STARTED|RELOCATING"))
          .ifPresent(started::add);
    }
    boolean isNew =
        copies
            .valueStream()
            .anyMatch(each -> each.at("/recovery_source/type").asString("").equals("EMPTY_STORE"));
    return new CurrentCopies.Placement(
        holders,
        started,
        Math.min(copies.size(), dataNodes),
        1,
        isNew ? CurrentCopies.Kind.EMPTY : CurrentCopies.Kind.REPLICATED);
  }

  private MemberStatus member(Endpoint endpoint, NodeReport own) {
    String role =
        own.isMaster()
            ? "master"
            : own.mayBeMaster() ? "master-eligible" : own.holdsData() ? "data" : "other";
    Vote vote = master.isPresent() || own.mayBeMaster() ? matching.vote(endpoint) : Vote.NON_VOTER;
    MemberStatus member =
        new MemberStatus(
            endpoint.name(),
            own.id(),
            role,
            own.isMaster(),
            vote,
            State.SERVING,
            OptionalLong.empty(),
            "");
    if (follows(endpoint) || masters.contains(own)) {
      return member;
    }
    return !own.master().isEmpty()
            && master.filter(each -> !each.clusterId().equals(own.clusterId())).isPresent()
        ? member.asStray("it has another cluster UUID")
        : member.asFollower(State.NOT_SERVING, "it does not follow the master");
  }
}

package io.kbguard.engines.redis;

import com.google.common.collect.Maps;
import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.MemberMatching;
import io.kbguard.ensemble.probe.MemberReports;
import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.probe.ProbeRun;
import io.kbguard.ensemble.safety.Failover;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.MemberStatus.State;
import io.kbguard.ensemble.safety.MemberStatus.Vote;
import io.kbguard.ensemble.safety.Snapshot;
import io.kbguard.ensemble.safety.Snapshot.Status;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import redis.clients.jedis.Protocol;

/** Asks each node of a Redis Cluster, and takes the shards from the newest list of nodes. */
final class RedisClusterProbe {
  /** One node's answers. */
  private record Report(ServerInfo info, ClusterNode self, List<ClusterNode> nodes, boolean works) {
    static Report read(RedisConnection node) throws IOException {
      ServerInfo info = ServerInfo.read(node, RedisMode.CLUSTER);
      List<ClusterNode> nodes = new ArrayList<>();
      for (String line : node.text(Protocol.Command.CLUSTER, "NODES").lines().toList()) {
        nodes.add(ClusterNode.parse(line));
      }
      ServerInfo cluster = ServerInfo.parse(node.text(Protocol.Command.CLUSTER, "INFO"));
      return new Report(
          info,
          nodes.stream().filter(each -> each.flags().contains("myself")).findFirst().orElseThrow(),
          nodes.stream().filter(each -> !each.flags().contains("handshake")).toList(),
          cluster.text("cluster_state").equals("ok"));
    }

    long epoch() {
      return nodes.stream().mapToLong(ClusterNode::epoch).max().orElse(0);
    }

    boolean trails(List<Report> others) {
      return info.trails(others.stream().map(Report::info).toList());
    }
  }

  private final MemberReports<Report> reports;
  private final Map<String, ClusterNode> listed = new LinkedHashMap<>();
  private final MemberMatching matching;

  private RedisClusterProbe(MemberReports<Report> reports) {
    this.reports = reports;
    reports.all().stream()
        .max(
            Comparator.comparing((Report each) -> each.nodes().size() > 1)
                .thenComparingLong(Report::epoch)
                .thenComparingInt(each -> each.nodes().size()))
        .ifPresent(view -> view.nodes().forEach(node -> listed.put(node.id(), node)));
    matching =
        reports.matching(
            listed.values().stream().map(ClusterNode::entry).toList(), each -> each.self().id());
  }

  static Snapshot ask(ProbeRequest request) throws InterruptedException {
    RedisConnection.WARM_UP.ensureDone();
    try (ProbeRun run = new ProbeRun(request.timeout())) {
      MemberReports<Report> reports =
          MemberReports.start(
              run, request.members(), RedisConnection.asking(run, Report::read), Report::trails);
      run.awaitAll();
      return new RedisClusterProbe(reports).snapshot();
    }
  }

  private Snapshot snapshot() {
    Map<String, String> names = new HashMap<>();
    for (Endpoint each : reports.endpoints()) {
      matching.memberEntry(each).ifPresent(entry -> names.put(entry.id(), each.name()));
    }
    Set<String> pods = Endpoint.names(reports.endpoints());
    // A replica that has gone stays listed until somebody makes the others forget it.
    matching.unmatched().stream()
        .filter(entry -> entry.vote() == Vote.VOTER)
        .forEach(entry -> names.put(entry.id(), entry.name()));
    List<MemberStatus> members =
        reports.members(matching, this::member).stream()
            .filter(each -> pods.contains(each.name()) || each.vote() == Vote.VOTER)
            // A pod that the cluster has lost sight of is still its shard's missing replica.
            .map(each -> each.vote() == Vote.UNLISTED ? each.with(Vote.UNKNOWN) : each)
            .toList();
    List<Shards.Shard> shards =
        listed.values().stream()
            .filter(node -> node.flags().contains("master") && names.containsKey(node.id()))
            .map(primary -> shard(primary, names))
            .toList();
    boolean works = reports.all().stream().anyMatch(Report::works);
    boolean led =
        works && members.stream().allMatch(each -> each.vote() != Vote.VOTER || each.serves());
    return Snapshot.of(
        members,
        led ? Status.LED : Status.NO_LEADER,
        led ? "" : "some slots have no working primary",
        new Shards(shards, shards, barred(), works));
  }

  private Shards.Shard shard(ClusterNode primary, Map<String, String> names) {
    Set<Integer> open = new TreeSet<>();
    for (Report report : reports.all()) {
      report
          .self()
          .openSlots()
          .forEach(
              (slot, other) -> {
                if (primary.id().equals(other) || primary.id().equals(report.self().id())) {
                  open.add(slot);
                }
              });
    }
    return new Shards.Shard(
        Objects.requireNonNull(names.get(primary.id())),
        matching.unmatched().stream().noneMatch(entry -> entry.id().equals(primary.id())),
        listed.values().stream()
            .filter(node -> node.equals(primary) || node.primaryId().equals(primary.id()))
            .flatMap(node -> Stream.ofNullable(names.get(node.id())))
            .collect(Collectors.toSet()),
        primary.slots(),
        open);
  }

  private MemberStatus member(Endpoint endpoint, Report report) {
    ClusterNode own = report.self();
    Optional<ServerInfo> primary =
        reports.all().stream()
            .filter(
                each ->
                    each.self().id().equals(report.info().isPrimary() ? own.id() : own.primaryId()))
            .map(Report::info)
            .findFirst();
    MemberStatus member =
        report.info().member(endpoint.name(), own.id(), matching.vote(endpoint), primary);
    ClusterNode seen = listed.get(own.id());
    if (seen == null) {
      return own.slots() > 0
          ? member.asStray("it owns slots in a cluster of its own")
          : member.asFollower(State.NOT_SERVING, "it has not met the other nodes");
    }
    if (seen.flags().contains("fail")) {
      return member.asFollower(State.NOT_SERVING, "the other nodes take it for failed");
    }
    return seen.primaryId().equals(own.primaryId())
        ? member
        : member.asFollower(State.NOT_SERVING, "the other nodes do not know its new role yet");
  }

  private Map<String, Failover.Bar> barred() {
    return Maps.toMap(
        Endpoint.names(reports.where(each -> each.self().flags().contains("nofailover"))),
        name -> new Failover.Bar("has cluster-replica-no-failover set", true));
  }
}

package io.kbguard.engines.redis;

import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.MemberReports;
import io.kbguard.ensemble.probe.ProbeFailure;
import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.probe.ProbeRun;
import io.kbguard.ensemble.safety.Failover;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.MemberStatus.Vote;
import io.kbguard.ensemble.safety.Snapshot;
import io.kbguard.ensemble.safety.Snapshot.Status;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Asks a primary and its replicas for their links and offsets, and the Sentinels about them. */
final class ReplicationProbe {
  private final MemberReports<ServerInfo> servers;
  private final MemberReports<SentinelReport> sentinels;

  private ReplicationProbe(ProbeRun run, ProbeRequest request) {
    servers =
        MemberReports.start(
            run,
            request.members(),
            RedisConnection.asking(run, server -> ServerInfo.read(server, RedisMode.STANDALONE)),
            ServerInfo::trails);
    sentinels =
        MemberReports.start(
            run, request.coordinators(), RedisConnection.asking(run, SentinelReport::read));
  }

  static Snapshot ask(ProbeRequest request) throws InterruptedException {
    RedisConnection.WARM_UP.ensureDone();
    try (ProbeRun run = new ProbeRun(request.timeout())) {
      ReplicationProbe probe = new ReplicationProbe(run, request);
      run.awaitAll();
      return probe.snapshot();
    }
  }

  private Snapshot snapshot() {
    List<ServerInfo> primaries =
        servers.primaries(
            ServerInfo::isPrimary,
            each ->
                servers.all().stream().anyMatch(other -> other.follows(each)) || isMonitored(each));
    Optional<ServerInfo> primary =
        primaries.stream().filter(each -> primaries.size() == 1).findFirst();
    List<MemberStatus> members =
        servers.members(
            (endpoint, info) -> {
              MemberStatus member = info.member(endpoint.name(), "", Vote.NON_VOTER, primary);
              return info.isPrimary() && !primaries.contains(info)
                  ? member.asStray("it is a primary that no replica follows")
                  : member;
            });
    // They may all replicate from a primary outside the Cluster.
    boolean led =
        members.stream().anyMatch(MemberStatus::leads)
            || members.stream().allMatch(MemberStatus::serves);
    Failover failover = new Failover("server", barred(primary));
    if (primaries.size() > 1) {
      return Snapshot.of(
          members, Status.SPLIT, primaries.size() + " servers are primaries", failover);
    }
    return Snapshot.of(
        members,
        led ? Status.LED : Status.NO_LEADER,
        led ? "" : "no server is a primary",
        failover,
        sentinelFailover(primary));
  }

  private static Predicate<SentinelReport.Monitored> is(Optional<ServerInfo> primary) {
    return each ->
        each.reached() && primary.map(ServerInfo::runId).equals(Optional.of(each.runId()));
  }

  private List<SentinelReport.Monitored> views(Optional<ServerInfo> primary) {
    return sentinels.all().stream().flatMap(each -> each.monitoring(is(primary)).stream()).toList();
  }

  private boolean isMonitored(ServerInfo server) {
    return !views(Optional.of(server)).isEmpty();
  }

  private SentinelFailover sentinelFailover(Optional<ServerInfo> primary) {
    // A password that kbguard lacks says nothing against them.
    boolean lockedOut =
        sentinels.all().isEmpty()
            && sentinels.endpoints().stream()
                .map(sentinels::silence)
                .anyMatch(ProbeFailure::isRefusedLogin);
    return new SentinelFailover(
        lockedOut ? 0 : sentinels.endpoints().size(),
        sentinels.endpoints().size() - sentinels.all().size(),
        Endpoint.names(sentinels.where(each -> each.trouble(is(primary)).isEmpty())),
        views(primary).stream()
            .mapToInt(SentinelReport.Monitored::needed)
            .max()
            .orElse(sentinels.endpoints().size() / 2 + 1));
  }

  private Map<String, Failover.Bar> barred(Optional<ServerInfo> primary) {
    List<SentinelReport.Monitored> views = views(primary);
    Map<String, Failover.Bar> barred = new HashMap<>();
    for (Endpoint each :
        servers.where(
            info ->
                !views.isEmpty()
                    && views.stream().noneMatch(view -> view.replicas().contains(info.runId())))) {
      barred.put(each.name(), new Failover.Bar("is not known to the Sentinels yet", false));
    }
    for (Endpoint each : servers.where(info -> info.text("slave_priority").equals("0"))) {
      barred.put(each.name(), new Failover.Bar("has the replica-priority 0", true));
    }
    return barred;
  }
}

package io.kbguard.engines.postgresql;

import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.MemberReports;
import io.kbguard.ensemble.probe.ProbeHttp;
import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.probe.ProbeRun;
import io.kbguard.ensemble.safety.Failover;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.MemberStatus.State;
import io.kbguard.ensemble.safety.MemberStatus.Vote;
import io.kbguard.ensemble.safety.Snapshot;
import io.kbguard.ensemble.safety.Snapshot.Status;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/** Asks each Patroni about its own PostgreSQL, and the leader for the cluster's settings. */
final class PatroniProbe {
  private final MemberReports<PatroniStatus> reports;
  private final List<PatroniStatus> primaries;
  private final Optional<PatroniStatus> leader;

  private PatroniProbe(MemberReports<PatroniStatus> reports) {
    this.reports = reports;
    primaries =
        reports.primaries(
            PatroniStatus::isPrimary, each -> !each.status().path("replication").isEmpty());
    leader = primaries.stream().filter(each -> primaries.size() == 1).findFirst();
  }

  static Snapshot ask(ProbeRequest request) throws InterruptedException {
    ProbeHttp.WARM_UP.ensureDone();
    try (ProbeRun run = new ProbeRun(request.timeout())) {
      MemberReports<PatroniStatus> reports =
          MemberReports.start(
              run,
              request.members(),
              endpoint -> () -> PatroniStatus.read(run, endpoint),
              PatroniStatus::trails);
      run.awaitAll();
      return new PatroniProbe(reports).snapshot();
    }
  }

  private Snapshot snapshot() {
    List<MemberStatus> members = reports.members(this::member);
    if (leader.isEmpty()) {
      return Snapshot.of(
          members,
          primaries.isEmpty() ? Status.NO_LEADER : Status.SPLIT,
          primaries.isEmpty()
              ? "no member is the leader"
              : primaries.size() + " members are primaries",
          new Failover("member"));
    }
    return Snapshot.of(
        members,
        Status.LED,
        "",
        suspension(leader.get()),
        new Failover("member", barred(leader.get())),
        synchronousCommit(leader.get()));
  }

  private MemberStatus member(Endpoint endpoint, PatroniStatus own) {
    MemberStatus member =
        new MemberStatus(
            endpoint.name(),
            "",
            own.isPrimary() ? "leader" : own.isSynchronous() ? "sync standby" : "replica",
            own.isPrimary(),
            Vote.NON_VOTER,
            State.SERVING,
            leader
                .filter(each -> own.runs())
                .map(each -> OptionalLong.of(Math.max(0, each.position() - own.position())))
                .orElse(OptionalLong.empty()),
            "");
    if (!own.runs()) {
      return member.with(State.NOT_SERVING, "its PostgreSQL is not running");
    }
    if (own.isPrimary()) {
      return primaries.contains(own)
          ? member
          : member.asStray("it is a primary that nobody follows");
    }
    if (leader.filter(each -> !each.systemId().equals(own.systemId())).isPresent()) {
      return member.asStray("it has another system identifier");
    }
    if (!own.streams(leader.flatMap(each -> each.senderTo(endpoint, own)))) {
      return member.with(State.NOT_SERVING, "it does not stream from the leader");
    }
    return own.status().at("/xlog/paused").asBoolean(false)
        ? member.with(State.LAGGING, "its replay is paused")
        : member;
  }

  private static SuspendedFailover suspension(PatroniStatus leader) {
    if (leader.flag("pause") || leader.setting("pause")) {
      return new SuspendedFailover("Patroni is paused", "Run `patronictl resume` first");
    }
    return leader.flag("failsafe_mode_is_active")
        ? new SuspendedFailover(
            "Patroni cannot reach its configuration store", "Repair that store first")
        : SuspendedFailover.NONE;
  }

  private Map<String, Failover.Bar> barred(PatroniStatus primary) {
    Map<String, Failover.Bar> barred = new HashMap<>();
    if (primary.setting("synchronous_mode")) {
      for (Endpoint each : reports.where(own -> !own.isSynchronous())) {
        boolean never = reports.of(each).filter(own -> own.tag("nosync")).isPresent();
        barred.put(each.name(), new Failover.Bar("is not a synchronous standby", never));
      }
    }
    for (Endpoint each :
        reports.where(
            own ->
                own.tag("nofailover")
                    || own.status().at("/tags/failover_priority").asInt(1) <= 0)) {
      barred.put(each.name(), new Failover.Bar("is tagged never to be promoted", true));
    }
    return barred;
  }

  private SynchronousCommit synchronousCommit(PatroniStatus primary) {
    Set<String> awaited = new HashSet<>();
    Set<String> eligible = new HashSet<>();
    for (Endpoint each : reports.where(own -> !own.isPrimary())) {
      PatroniStatus own = reports.of(each).orElseThrow();
      Optional<String> state =
          primary.senderTo(each, own).map(row -> row.path("sync_state").asString(""));
      if (state.filter(text -> text.matches("sync|quorum")).isPresent()) {
        awaited.add(each.name());
      }
      boolean managed = primary.setting("synchronous_mode") && !own.tag("nosync");
      if (state.filter(text -> managed || !text.equals("async")).isPresent()) {
        eligible.add(each.name());
      }
    }
    // Where a person has set synchronous_standby_names, nothing takes a standby off that list.
    return new SynchronousCommit(
        awaited,
        eligible,
        primary.setting("synchronous_mode_strict") || !primary.setting("synchronous_mode"));
  }
}

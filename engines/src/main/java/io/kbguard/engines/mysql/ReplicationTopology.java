package io.kbguard.engines.mysql;

import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.MemberReports;
import io.kbguard.ensemble.safety.Failover;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.MemberStatus.State;
import io.kbguard.ensemble.safety.MemberStatus.Vote;
import io.kbguard.ensemble.safety.Snapshot;
import io.kbguard.ensemble.safety.Snapshot.Status;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds the primary among servers that replicate asynchronously or semi-synchronously. */
final class ReplicationTopology {
  private final MemberReports<ServerReport> reports;
  private final List<ServerReport> all;
  private final List<ServerReport> primaries;

  ReplicationTopology(MemberReports<ServerReport> reports) {
    this.reports = reports;
    all = reports.all();
    boolean complete =
        all.size() == reports.endpoints().stream().filter(each -> !each.host().isEmpty()).count();
    // A primary may be read-only or keep a stopped channel, and a replica may be writable.
    primaries =
        Stream.<Predicate<ServerReport>>of(
                each -> isFollowed(each) && !isFollowing(each),
                ReplicationTopology::standsAlone,
                each ->
                    complete
                        && (reports.endpoints().size() == 1
                            || (each.isWritable() && isFollowed(each))))
            .map(test -> all.stream().filter(test).toList())
            .filter(found -> !found.isEmpty())
            .findFirst()
            .orElse(List.of());
  }

  private static boolean standsAlone(ServerReport server) {
    return server.isWritable() && server.channels().isEmpty();
  }

  private boolean isFollowed(ServerReport server) {
    return all.stream().anyMatch(other -> other.follows(server));
  }

  private boolean isFollowing(ServerReport server) {
    return all.stream().anyMatch(server::follows);
  }

  Snapshot snapshot() {
    List<MemberStatus> members = reports.members(this::member);
    Failover failover = new Failover("server");
    if (primaries.size() == 1) {
      return Snapshot.of(members, Status.LED, "", failover);
    }
    return primaries.isEmpty()
        ? Snapshot.of(members, Status.NO_LEADER, "no server is a primary", failover)
        : Snapshot.of(members, Status.SPLIT, primaries.size() + " servers are primaries", failover);
  }

  private MemberStatus member(Endpoint endpoint, ServerReport own) {
    boolean leads = primaries.stream().anyMatch(each -> each.variables().equals(own.variables()));
    MemberStatus member =
        new MemberStatus(
            endpoint.name(),
            own.serverId(),
            leads ? "primary" : "replica",
            leads,
            Vote.NON_VOTER,
            State.SERVING,
            own.lagBehind(primaries.stream().findFirst()),
            "");
    if (leads || isFollowing(own)) {
      return member;
    }
    return standsAlone(own)
        ? member.asStray("it takes writes, and replicates from nobody")
        : member.with(State.NOT_SERVING, trouble(own));
  }

  private static String trouble(ServerReport replica) {
    if (replica.channels().isEmpty()) {
      return "it replicates from nobody";
    }
    if (replica.channels().stream().anyMatch(ServerReport.Channel::works)) {
      return "its source is no member that answers";
    }
    return replica.channels().stream().anyMatch(ServerReport.Channel::receives)
        ? "it has stopped applying what it receives"
        : "its link to the primary is down";
  }
}

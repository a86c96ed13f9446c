package io.kbguard.engines.mysql;

import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.MemberEntry;
import io.kbguard.ensemble.probe.MemberMatching;
import io.kbguard.ensemble.probe.MemberReports;
import io.kbguard.ensemble.safety.Majority;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.MemberStatus.State;
import io.kbguard.ensemble.safety.MemberStatus.Vote;
import io.kbguard.ensemble.safety.Snapshot;
import io.kbguard.ensemble.safety.Snapshot.Status;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Judges Group Replication by the view of a primary that reaches a majority of its group. */
final class ReplicationGroup {
  private final MemberReports<ServerReport> reports;
  private final List<ServerReport> primaries;
  private final Optional<ServerReport> primary;
  private final MemberMatching matching;

  ReplicationGroup(MemberReports<ServerReport> reports) {
    this.reports = reports;
    primaries =
        reports.all().stream()
            .filter(each -> each.isWritable() && each.stateOf(each).equals("ONLINE"))
            .filter(each -> 2 * reachedBy(each) > each.group().size())
            .toList();
    primary = primaries.stream().max(Comparator.comparingLong(ReplicationGroup::reachedBy));
    matching =
        reports.matching(
            primary.stream()
                .flatMap(each -> each.group().stream())
                .map(
                    each ->
                        new MemberEntry(
                            each.id(),
                            each.host() + ":" + each.port(),
                            Vote.VOTER,
                            List.of(each.host()),
                            List.of(each.port())))
                .toList(),
            ServerReport::uuid);
  }

  private static long reachedBy(ServerReport server) {
    return server.group().stream().filter(ServerReport.GroupMember::isReachable).count();
  }

  Snapshot snapshot() {
    // The group forgets a member that is out, but its pod is still one of the members.
    List<MemberStatus> members =
        reports.members(matching, this::member).stream()
            .map(each -> each.vote() == Vote.UNLISTED ? each.with(Vote.UNKNOWN) : each)
            .toList();
    Majority majority = new Majority(true);
    if (primary.isEmpty()) {
      return Snapshot.of(members, Status.NO_LEADER, "no primary reaches a majority", majority);
    }
    return primaries.stream()
            .anyMatch(each -> !isInGroup(each) && reachedBy(each) == reachedBy(primary.get()))
        ? Snapshot.of(members, Status.SPLIT, "there are two groups of one size", majority)
        : Snapshot.of(members, Status.LED, "", majority);
  }

  private boolean isInGroup(ServerReport server) {
    return primary.filter(each -> !each.stateOf(server).equals("OFFLINE")).isPresent();
  }

  private MemberStatus member(Endpoint endpoint, ServerReport own) {
    boolean leads = primaries.stream().anyMatch(each -> each.uuid().equals(own.uuid()));
    MemberStatus member =
        new MemberStatus(
            endpoint.name(),
            own.uuid(),
            leads ? "primary" : "secondary",
            leads,
            matching.vote(endpoint),
            State.SERVING,
            own.lagBehind(primary),
            "");
    if (leads && !isInGroup(own)) {
      return member.asStray("it has bootstrapped a group of its own");
    }
    List<String> states =
        List.of(own.stateOf(own), primary.map(each -> each.stateOf(own)).orElse(""));
    if (states.stream().allMatch("ONLINE"::equals)) {
      return member;
    }
    return states.stream().allMatch(state -> state.matches("ONLINE|RECOVERING"))
        ? member.with(State.LAGGING, "it is recovering")
        : member.with(State.NOT_SERVING, "it is not in a group that has a majority");
  }
}

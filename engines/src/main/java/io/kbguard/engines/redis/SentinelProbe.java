package io.kbguard.engines.redis;

import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.MemberReports;
import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.probe.ProbeRun;
import io.kbguard.ensemble.safety.LeaderlessMajority;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.MemberStatus.State;
import io.kbguard.ensemble.safety.MemberStatus.Vote;
import io.kbguard.ensemble.safety.SafetyQuestion;
import io.kbguard.ensemble.safety.Snapshot;
import io.kbguard.ensemble.safety.Snapshot.Status;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Predicate;

/** Asks each Sentinel what it monitors. One that monitors nothing still answers its peers' PING. */
final class SentinelProbe {
  private SentinelProbe() {}

  static Snapshot ask(ProbeRequest request) throws InterruptedException {
    RedisConnection.WARM_UP.ensureDone();
    try (ProbeRun run = new ProbeRun(request.timeout())) {
      MemberReports<SentinelReport> reports =
          MemberReports.start(
              run, request.members(), RedisConnection.asking(run, SentinelReport::read));
      run.awaitAll();
      return snapshot(reports);
    }
  }

  private static Snapshot snapshot(MemberReports<SentinelReport> reports) {
    List<String> names =
        reports.all().stream()
            .flatMap(report -> report.primaries().stream())
            .map(SentinelReport.Monitored::name)
            .distinct()
            .toList();
    // With nothing monitored, there is still a majority that is missing.
    List<String> primaries = names.isEmpty() ? List.of("") : names;
    List<MemberStatus> members =
        reports.members((endpoint, report) -> member(endpoint, report, primaries));
    List<LeaderlessMajority> majorities =
        primaries.stream().map(name -> majority(reports, name)).toList();
    boolean agrees = majorities.stream().allMatch(each -> each.able().size() >= each.needed());
    return Snapshot.of(
        members,
        agrees ? Status.LED : Status.NO_LEADER,
        agrees ? "" : "too few Sentinels monitor the primary to agree on a failover",
        majorities.toArray(SafetyQuestion[]::new));
  }

  private static MemberStatus member(
      Endpoint endpoint, SentinelReport report, List<String> primaries) {
    String trouble =
        primaries.stream()
            .map(name -> report.trouble(each -> each.name().equals(name)))
            .filter(each -> !each.isEmpty())
            .findFirst()
            .orElse("");
    return new MemberStatus(
        endpoint.name(),
        report.info().runId(),
        "sentinel",
        false,
        Vote.VOTER,
        trouble.isEmpty() ? State.SERVING : State.NOT_SERVING,
        OptionalLong.empty(),
        trouble);
  }

  private static LeaderlessMajority majority(MemberReports<SentinelReport> reports, String name) {
    Predicate<SentinelReport.Monitored> named = each -> each.name().equals(name);
    List<SentinelReport.Monitored> views =
        reports.all().stream().flatMap(report -> report.monitoring(named).stream()).toList();
    return new LeaderlessMajority(
        "Sentinel",
        "agree on a failover",
        Endpoint.names(reports.endpoints()),
        Endpoint.names(reports.where(report -> report.trouble(named).isEmpty())),
        views.stream()
            .mapToInt(SentinelReport.Monitored::sentinels)
            .max()
            .orElse(reports.endpoints().size()),
        views.stream().mapToInt(SentinelReport.Monitored::quorum).max().orElse(1));
  }
}

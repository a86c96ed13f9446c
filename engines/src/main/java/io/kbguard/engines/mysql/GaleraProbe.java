package io.kbguard.engines.mysql;

import com.google.common.primitives.Longs;
import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.MemberReports;
import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.probe.ProbeRun;
import io.kbguard.ensemble.probe.UnusableReplyException;
import io.kbguard.ensemble.safety.Majority;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.MemberStatus.State;
import io.kbguard.ensemble.safety.MemberStatus.Vote;
import io.kbguard.ensemble.safety.Snapshot;
import io.kbguard.ensemble.safety.Snapshot.Status;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;

/** Asks each node of a Galera cluster for its {@code wsrep} status. */
final class GaleraProbe {
  private static final int SYNCED = 4;
  private static final int DONOR = 2;

  /** One node's status. */
  private record Report(Map<String, String> status) {
    static Report read(SqlConnection node) throws IOException {
      Report report = new Report(node.variables("SHOW GLOBAL STATUS LIKE 'wsrep%'"));
      if (report.text("wsrep_provider_name").isEmpty()) {
        throw new UnusableReplyException("it runs as mysql, not as galera");
      }
      return report;
    }

    String text(String name) {
      return status.getOrDefault(name, "");
    }

    long number(String name) {
      return Objects.requireNonNullElse(Longs.tryParse(text(name)), 0L);
    }

    boolean isInPrimary() {
      return text("wsrep_cluster_status").equals("Primary");
    }

    long size() {
      return number("wsrep_cluster_size");
    }

    String history() {
      return text("wsrep_cluster_state_uuid");
    }

    long lag(List<Report> others) {
      return others.stream()
          .filter(each -> each.isInPrimary() && each.history().equals(history()))
          .mapToLong(
              each ->
                  Math.max(0, each.number("wsrep_last_committed") - number("wsrep_last_committed")))
          .max()
          .orElse(0);
    }
  }

  private final MemberReports<Report> reports;
  private final List<Report> inPrimary;
  private final Optional<Report> largest;

  private GaleraProbe(MemberReports<Report> reports) {
    this.reports = reports;
    inPrimary = reports.all().stream().filter(Report::isInPrimary).toList();
    largest = inPrimary.stream().max(Comparator.comparingLong(Report::size));
  }

  static Snapshot ask(ProbeRequest request) throws InterruptedException {
    SqlConnection.WARM_UP.ensureDone();
    try (ProbeRun run = new ProbeRun(request.timeout())) {
      MemberReports<Report> reports =
          MemberReports.start(
              run,
              request.members(),
              SqlConnection.asking(run, Report::read),
              (own, others) ->
                  own.isInPrimary()
                      && own.number("wsrep_local_state") == SYNCED
                      && own.lag(others) > 0);
      run.awaitAll();
      return new GaleraProbe(reports).snapshot();
    }
  }

  /**
   * Nodes may tell different sizes while one joins. They are in different components only if there
   * are more of them than the largest holds, or if their histories differ.
   */
  private boolean isInLargest(Report node) {
    return largest
        .filter(each -> each.history().equals(node.history()))
        .filter(each -> inPrimary.size() <= each.size() || node.size() == each.size())
        .isPresent();
  }

  private Snapshot snapshot() {
    List<MemberStatus> members = reports.members(this::member);
    Majority majority = new Majority(true);
    if (largest.isEmpty()) {
      return Snapshot.of(members, Status.NO_LEADER, "no node is in a primary component", majority);
    }
    long size = largest.get().size();
    boolean tied =
        inPrimary.stream().filter(each -> each.size() == size).count() > size
            || inPrimary.stream().anyMatch(each -> each.size() == size && !isInLargest(each));
    return tied
        ? Snapshot.of(
            members, Status.SPLIT, "there are two primary components of one size", majority)
        : Snapshot.of(members, Status.LED, "", majority);
  }

  private MemberStatus member(Endpoint endpoint, Report own) {
    MemberStatus member =
        new MemberStatus(
            endpoint.name(),
            "",
            "node",
            false,
            Vote.VOTER,
            State.SERVING,
            OptionalLong.of(own.lag(inPrimary)),
            "");
    if (!own.isInPrimary()) {
      return member.asFollower(State.NOT_SERVING, "it is not in the primary component");
    }
    if (!isInLargest(own)) {
      return member.asStray("it has bootstrapped a component of its own");
    }
    long state = own.number("wsrep_local_state");
    return state == SYNCED
        ? member
        : member.with(
            State.LAGGING,
            state == DONOR ? "it is a donor, or is desynced" : "it is still joining");
  }
}

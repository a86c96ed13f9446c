package io.kbguard.cli.check;

import io.kbguard.cluster.health.MemberPod;
import io.kbguard.ensemble.probe.ProbeFailure;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.Verdict;
import io.kbguard.rules.Printable;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Prints a {@link CheckReport} for a person. */
final class CheckReportText {
  private CheckReportText() {}

  static void print(CheckReport report, PrintWriter out) {
    for (EnsembleStatus status : report.ensembles()) {
      out.println((status.name().isEmpty() ? "" : status.name() + ", ") + status.engine().id());
      table(report, status, out);
      out.println(Printable.line(summary(status)));
      status
          .snapshot()
          .alarm()
          .ifPresent(alarm -> out.println(Printable.line("It refuses writes: " + alarm + ".")));
      status
          .snapshot()
          .presumed()
          .ifPresent(
              why -> out.println(Printable.line("This is from roles and readiness alone: " + why)));
      out.println();
    }
    report.verdict().ifPresent(verdict -> verdict(verdict, out));
  }

  private static void table(CheckReport report, EnsembleStatus status, PrintWriter out) {
    boolean hasPods = !report.pods().isEmpty();
    List<String> headings = new ArrayList<>(List.of("MEMBER", "ROLE", "VOTE", "LAG"));
    headings.addAll(hasPods ? List.of("NODE", "POD", "CLEARED", "STATE") : List.of("STATE"));
    TextTable table = new TextTable("  ", headings);
    for (MemberStatus member : status.ownMembers()) {
      Optional<MemberPod> pod = report.podOf(member);
      String lag = member.lag().isPresent() ? String.valueOf(member.lag().getAsLong()) : "";
      List<String> cells =
          new ArrayList<>(List.of(member.name(), member.role(), Report.word(member.vote()), lag));
      if (hasPods) {
        cells.addAll(
            pod.map(each -> List.of(each.node(), each.state(), each.cleared() ? "to go" : ""))
                .orElse(List.of("", "", "")));
      }
      String detail = detail(status, member);
      cells.add(state(status, member) + (detail.isEmpty() ? "" : " (" + detail + ")"));
      table.add(
          cells, pod.map(MemberPod::reason).filter(reason -> !reason.isEmpty()).stream().toList());
    }
    table.print(out);
  }

  private static String summary(EnsembleStatus status) {
    if (status.isUnfinished() && status.members().stream().anyMatch(ProbeFailure::isNotAsked)) {
      return "kbguard could not ask every member, so it cannot tell how many failures it bears.";
    }
    if (status.isUnfinished()) {
      return "The time ran out before all members were judged. Raise --probe-timeout.";
    }
    if (status.snapshot().presumed().isEmpty() && status.isUnreached()) {
      return "Nobody answered, so nothing is known of the quorum.";
    }
    if (status.failuresTolerated().isEmpty()) {
      return "No member is known to vote.";
    }
    int tolerated = status.failuresTolerated().getAsInt();
    if (tolerated >= 0) {
      return tolerated == 0
          ? "It bears no more failures."
          : "It bears " + tolerated + " more " + (tolerated == 1 ? "failure." : "failures.");
    }
    String detail = status.snapshot().detail();
    return "It does not work now" + (detail.isEmpty() ? "." : ": " + detail + ".");
  }

  private static void verdict(Verdict verdict, PrintWriter out) {
    verdict.warnings().forEach(warning -> out.println(Printable.line("warning: " + warning)));
    out.println(
        verdict
            .denial()
            .map(
                denial ->
                    Printable.line(
                        "Denied: %s. %s. [%s]"
                            .formatted(denial.finding(), denial.advice(), denial.reason().id())))
            .orElse("Allowed."));
  }

  static String state(EnsembleStatus status, MemberStatus member) {
    return status.isStopping(member) ? "stopping" : Report.word(member.state());
  }

  static String detail(EnsembleStatus status, MemberStatus member) {
    return status.isStopping(member) ? "its pod is Terminating, or cleared to go" : member.detail();
  }
}

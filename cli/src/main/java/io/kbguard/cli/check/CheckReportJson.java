package io.kbguard.cli.check;

import com.google.common.base.Strings;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.Verdict;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Describes a {@link CheckReport} for a program. */
final class CheckReportJson {
  private CheckReportJson() {}

  static void addTo(ObjectNode json, CheckReport report) {
    ArrayNode ensembles = json.putArray("ensembles");
    report.ensembles().forEach(status -> ensemble(report, status, ensembles.addObject()));
    json.putNull("verdict");
    report.verdict().ifPresent(verdict -> verdict(verdict, json.putObject("verdict")));
  }

  private static void ensemble(CheckReport report, EnsembleStatus status, ObjectNode json) {
    boolean answered = status.snapshot().presumed().isEmpty() && !status.isUnreached();
    json.put("component", status.name())
        .put("engine", status.engine().id())
        .put("answered", answered)
        .put("presumed", status.snapshot().presumed().orElse(null))
        .put("alarm", status.snapshot().alarm().orElse(null))
        .putNull("bears");
    status.knownTolerance().ifPresent(tolerated -> json.put("bears", tolerated));
    ArrayNode members = json.putArray("members");
    for (MemberStatus member : status.ownMembers()) {
      ObjectNode each =
          members
              .addObject()
              .put("name", member.name())
              .put("id", member.id())
              .put("role", member.role())
              .put("vote", Report.word(member.vote()))
              .putNull("lag")
              .put("state", CheckReportText.state(status, member))
              .put("detail", CheckReportText.detail(status, member));
      member.lag().ifPresent(lag -> each.put("lag", lag));
      each.putNull("pod");
      report
          .podOf(member)
          .ifPresent(
              pod ->
                  each.putObject("pod")
                      .put("node", Strings.emptyToNull(pod.node()))
                      .put("state", pod.state())
                      .put("reason", Strings.emptyToNull(pod.reason()))
                      .put("cleared", pod.cleared()));
    }
  }

  private static void verdict(Verdict verdict, ObjectNode json) {
    json.put("allowed", verdict.allowed())
        .put("reason", verdict.denial().map(denial -> denial.reason().id()).orElse(null))
        .put("message", verdict.denial().map(Verdict.Denial::finding).orElse(null))
        .put("help", verdict.denial().map(Verdict.Denial::advice).orElse(null));
    verdict.warnings().forEach(json.putArray("warnings")::add);
  }
}

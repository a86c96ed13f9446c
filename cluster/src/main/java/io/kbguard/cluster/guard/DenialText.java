package io.kbguard.cluster.guard;

import io.kbguard.cluster.lease.OverrideAnnotation;
import io.kbguard.cluster.plan.Disruption;
import io.kbguard.ensemble.safety.DenialReason;
import io.kbguard.ensemble.safety.Verdict;
import io.kbguard.rules.Printable;
import java.util.List;
import java.util.stream.Stream;

/** Puts a verdict into the words of an admission answer. */
final class DenialText {
  // The API server cuts every warning short once all of them pass 4096 characters.
  private static final int MOST_WARNINGS = 8;
  private static final int LONGEST_WARNING = 480;

  private DenialText() {}

  static String denial(Verdict.Denial denial, Disruption refused, boolean byManager) {
    String otherwise =
        denial.reason() == DenialReason.OVERRIDE_FORBIDDEN
            ? ""
            : "; or " + wayPast(refused, byManager);
    return Printable.line(
        "%s. %s%s. [%s]"
            .formatted(denial.finding(), denial.advice(), otherwise, denial.reason().id()));
  }

  static String retry(String cause) {
    return Printable.line(
        "kbguard %s. Without a verdict no member may go: retry. [%s]"
            .formatted(cause, DenialReason.NOT_CHECKED.id()));
  }

  private static String wayPast(Disruption refused, boolean byManager) {
    if (byManager && refused.moment() == Disruption.Moment.POD) {
      return "override by deleting the pod yourself";
    }
    boolean applied = refused.moment() == Disruption.Moment.APPLIED;
    return "override with the annotation %s: \"<%sreason>\" on the %s"
        .formatted(
            OverrideAnnotation.KEY,
            OverrideAnnotation.on(refused.subject()).isPresent() ? "a new " : "",
            applied && byManager
                ? "request that this is for"
                : refused.subject().path("kind").asString(""));
  }

  /** Returns the text of the Event for a denial that only the manager gets to see. */
  static String heldBack(Disruption refused, String denial) {
    if (refused.moment() != Disruption.Moment.STARTED) {
      return "KubeBlocks is held back until this is safe. " + denial;
    }
    // KubeBlocks' CRD takes spec.cancel only on the two scaling types.
    boolean scales = refused.subject().at("/spec/type").asString("").endsWith("Scaling");
    return "This request is held back until it is safe, and blocks the Cluster's queue meanwhile. Cancel it %s, or send the repair with `force: true`, which skips the queue. %s"
        .formatted(scales ? "with `spec.cancel: true`" : "by deleting it", denial);
  }

  static List<String> warnings(List<String> all) {
    Stream<String> more =
        all.size() > MOST_WARNINGS
            ? Stream.of("and " + (all.size() - MOST_WARNINGS) + " more")
            : Stream.of();
    return Stream.concat(all.stream().limit(MOST_WARNINGS), more)
        .map(warning -> Printable.line("kbguard: " + warning))
        .map(
            line ->
                line.length() > LONGEST_WARNING ? line.substring(0, LONGEST_WARNING) + "..." : line)
        .toList();
  }
}

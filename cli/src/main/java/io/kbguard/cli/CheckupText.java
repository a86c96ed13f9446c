package io.kbguard.cli;

import io.kbguard.cluster.guard.Health;
import io.kbguard.ensemble.probe.Silence;
import io.kbguard.ensemble.safety.Judgement;
import io.kbguard.ensemble.safety.Member;
import io.kbguard.ensemble.safety.Snapshot;
import io.kbguard.rules.Printable;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Prints a {@link Checkup} for a person. */
final class CheckupText {
  private CheckupText() {}

  static void print(Checkup checkup, PrintWriter out) {
    for (Health health : checkup.ensembles()) {
      out.println((health.name().isEmpty() ? "" : health.name() + ", ") + health.engine().id());
      table(health, out);
      out.println(Printable.line(summary(health)));
      health
          .situation()
          .snapshot()
          .alarm()
          .ifPresent(alarm -> out.println(Printable.line("It refuses writes: " + alarm + ".")));
      health
          .presumed()
          .ifPresent(
              why -> out.println(Printable.line("This is from roles and readiness alone: " + why)));
      out.println();
    }
    checkup.verdict().ifPresent(verdict -> verdict(verdict, out));
  }

  private static void table(Health health, PrintWriter out) {
    List<List<String>> rows =
        new ArrayList<>(List.of(List.of("MEMBER", "ROLE", "VOTE", "LAG", "STATE")));
    for (Member member : health.members()) {
      rows.add(
          Stream.of(
                  member.name(),
                  member.role().isEmpty() ? "-" : member.role(),
                  word(member.vote()),
                  member.lag().isPresent() ? String.valueOf(member.lag().getAsLong()) : "-",
                  state(health, member)
                      + (detail(health, member).isEmpty()
                          ? ""
                          : " (" + detail(health, member) + ")"))
              .map(Printable::line)
              .toList());
    }
    String format =
        IntStream.range(0, rows.get(0).size() - 1)
            .map(
                column ->
                    rows.stream().mapToInt(row -> row.get(column).length()).max().orElseThrow())
            .mapToObj(width -> "%-" + width + "s  ")
            .collect(Collectors.joining("", "  ", "%s%n"));
    rows.forEach(row -> out.printf(format, row.toArray()));
  }

  private static String summary(Health health) {
    if (health.isUnfinished() && health.members().stream().anyMatch(Silence::isNotAsked)) {
      return "kbguard could not ask every member, so it cannot tell how many failures it bears.";
    }
    if (health.isUnfinished()) {
      return "The time ran out before all members were judged. Raise --probe-timeout.";
    }
    if (health.presumed().isEmpty() && health.isUnreached()) {
      return "Nobody answered, so nothing is known of the quorum.";
    }
    if (health.bears().isEmpty()) {
      return "No member is known to vote.";
    }
    int bears = health.bears().getAsInt();
    if (bears >= 0) {
      return bears == 0
          ? "It bears no more failures."
          : "It bears " + bears + " more " + (bears == 1 ? "failure." : "failures.");
    }
    String detail =
        health.situation().snapshot() instanceof Snapshot.Quorum quorum ? quorum.detail() : "";
    return "It does not work now" + (detail.isEmpty() ? "." : ": " + detail + ".");
  }

  private static void verdict(Judgement verdict, PrintWriter out) {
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

  static String state(Health health, Member member) {
    return health.isStopping(member) ? "stopping" : word(member.state());
  }

  static String detail(Health health, Member member) {
    return health.isStopping(member) ? "its pod is Terminating, or cleared to go" : member.detail();
  }

  static String word(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}

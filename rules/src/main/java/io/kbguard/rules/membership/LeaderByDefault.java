package io.kbguard.rules.membership;

import io.kbguard.rules.Findings;
import io.kbguard.rules.Severity;
import io.kbguard.rules.shell.Blame;
import io.kbguard.rules.shell.Entry;
import io.kbguard.rules.shell.Reach;
import io.kbguard.rules.shell.Step;
import io.kbguard.rules.shell.Trace;
import io.kbguard.rules.tree.Node;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Finds a role probe that names the leading role whenever it gets no other answer. */
final class LeaderByDefault {
  private static final Pattern COMPARISON = Pattern.compile("(?s).*\\$\\(.* (==?|=~|-eq) .*");

  private LeaderByDefault() {}

  static void check(Entry probe, Findings findings) {
    List<Node> roles = probe.owner().spec().get("roles").items();
    String leader =
        roles.stream()
            .max(Comparator.comparing(role -> role.get("updatePriority").integer().orElse(0)))
            .filter(role -> roles.size() > 1 && role.get("updatePriority").isPresent())
            .map(role -> role.get("name").text())
            .orElse("");
    fallback(probe.trace(), leader)
        .ifPresent(
            step ->
                Blame.at(
                        findings,
                        Severity.WARNING,
                        step.place(),
                        "%s reports `%s` for every reply that it does not know, a failed query"
                            + " included",
                        Blame.script(probe, step.place()),
                        leader)
                    .effect(
                        "a dead replica is labelled `" + leader + "`, and gets that role's traffic")
                    .help("match the leader's reply too, and fail on any other"));
  }

  private static Optional<Step> fallback(Trace probe, String leader) {
    return probe
        .live()
        .takeWhile(
            step ->
                !leader.isEmpty()
                    && !step.fails()
                    && !(step.demand().blocks() && Work.isWork(step)))
        .filter(step -> step.isLogging() && step.text().endsWith(" " + leader))
        .filter(step -> isFallback(step.reach()))
        .findFirst();
  }

  /** Whether all that leads here is that a command's output was not one of some values. */
  private static boolean isFallback(Reach reach) {
    return !reach.isCertain()
        && reach.guards().stream()
            .allMatch(
                guard ->
                    !guard.holds()
                        && COMPARISON.matcher(guard.test()).matches()
                        && !guard.test().contains("$(status: ")
                        && !guard.test().matches("(?s).*(-z |= +]).*"));
  }
}

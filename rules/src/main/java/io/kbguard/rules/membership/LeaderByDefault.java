package io.kbguard.rules.membership;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Severity;
import io.kbguard.rules.pod.EntryPoint;
import io.kbguard.rules.pod.ScriptFindings;
import io.kbguard.rules.shell.trace.Reachability;
import io.kbguard.rules.shell.trace.Trace;
import io.kbguard.rules.shell.trace.TraceStep;
import io.kbguard.rules.tree.Node;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Finds a role probe that names the leading role whenever it gets no other answer. */
final class LeaderByDefault {
  private static final Pattern COMPARISON = Pattern.compile("(?s).*\\$\\(.* (==?|=~|-eq) .*");

  private LeaderByDefault() {}

  static void check(EntryPoint probe, FindingCollector findings) {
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
                ScriptFindings.at(
                        findings,
                        Severity.WARNING,
                        step.place(),
                        "%s reports `%s` for every reply that it does not know, a failed query"
                            + " included",
                        ScriptFindings.script(probe, step.place()),
                        leader)
                    .effect(
                        "a dead replica is labelled `" + leader + "`, and gets that role's traffic")
                    .help("match the leader's reply too, and fail on any other"));
  }

  private static Optional<TraceStep> fallback(Trace probe, String leader) {
    return probe
        .live()
        .takeWhile(
            step ->
                !leader.isEmpty()
                    && !step.fails()
                    && !(step.failureEffect().blocks() && ActionCommands.isWork(step)))
        .filter(step -> step.isLogging() && step.text().endsWith(" " + leader))
        .filter(step -> isFallback(step.reachability()))
        .findFirst();
  }

  /** Whether all that leads here is that a command's output was not one of some values. */
  private static boolean isFallback(Reachability reachability) {
    return !reachability.isCertain()
        && reachability.guards().stream()
            .allMatch(
                guard ->
                    !guard.holds()
                        && COMPARISON.matcher(guard.test()).matches()
                        && !guard.test().contains("$(status: ")
                        && !guard.test().matches("(?s).*(-z |= +]).*"));
  }
}

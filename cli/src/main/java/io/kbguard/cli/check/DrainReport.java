package io.kbguard.cli.check;

import com.google.common.base.Strings;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Multiset;
import io.kbguard.cli.ExitStatus;
import io.kbguard.cluster.drain.DrainForecast;
import io.kbguard.cluster.drain.Eviction;
import io.kbguard.ensemble.safety.Explanations;
import io.kbguard.rules.Printable;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** What the drain of a node will do. */
record DrainReport(DrainForecast forecast) implements Report {
  @Override
  public int exitStatus() {
    return switch (forecast.outcome()) {
      case NEVER, WAITS -> 1;
      case UNKNOWN -> ExitStatus.COULD_NOT;
      case PASSES, SKIPPED -> 0;
    };
  }

  @Override
  public String shortfall() {
    return "some of the drain could not be checked";
  }

  @Override
  public void print(PrintWriter out) {
    Consumer<String> line = text -> out.println(Printable.line(text));
    line.accept(
        "Node %s%s: %s"
            .formatted(
                forecast.node(),
                forecast.cordoned() ? ", cordoned" : "",
                Explanations.count(forecast.evictions().size(), "pod")));
    printEvictions(out);
    out.println();
    if (!forecast.stops().isEmpty()) {
      line.accept("If the node failed now, these would stop:");
      forecast
          .stops()
          .forEach(
              each ->
                  line.accept(
                      "  %s/%s: %s."
                          .formatted(each.namespace(), each.component(), each.message())));
    } else if (isComplete()) {
      line.accept("If the node failed now, no ensemble would stop.");
    }
    forecast.gaps().forEach(gap -> line.accept("Not checked: " + gap + "."));
    warnings().forEach(warning -> line.accept("warning: " + warning));
    if (!forecast.flags().isEmpty()) {
      line.accept("kubectl drain will ask for " + String.join(" ", forecast.flags()) + ".");
    }
    line.accept(
        switch (forecast.outcome()) {
          case NEVER -> "The drain can never finish.";
          case WAITS -> "The drain will wait.";
          case UNKNOWN -> "kbguard cannot tell whether the drain will pass.";
          case PASSES, SKIPPED -> "The drain will pass.";
        });
  }

  private boolean isComplete() {
    return forecast.gaps().isEmpty()
        && forecast.evictions().stream()
            .noneMatch(each -> each.outcome() == Eviction.Outcome.UNKNOWN);
  }

  /** A node may have a hundred pods of which there is nothing to say. */
  private void printEvictions(PrintWriter out) {
    TextTable table = new TextTable("  ", List.of("NAMESPACE", "POD", "COMPONENT", "EVICTION"));
    Multiset<Eviction.Outcome> unlisted = HashMultiset.create();
    for (Eviction each : forecast.evictions()) {
      List<String> notes = notes(each);
      if (each.component().isEmpty() && notes.isEmpty()) {
        unlisted.add(each.outcome());
      } else {
        table.add(
            List.of(each.namespace(), each.name(), each.component(), Report.word(each.outcome())),
            notes);
      }
    }
    if (unlisted.size() < forecast.evictions().size()) {
      table.print(out);
    }
    Map<Eviction.Outcome, String> sentences =
        ImmutableMap.of(
            Eviction.Outcome.PASSES, "  Nothing holds up %s that kbguard does not guard.%n",
            Eviction.Outcome.SKIPPED, "  A drain skips %s of DaemonSets or of the kubelet.%n");
    sentences.forEach(
        (outcome, sentence) -> {
          if (unlisted.contains(outcome)) {
            out.printf(sentence, Explanations.count(unlisted.count(outcome), "pod"));
          }
        });
  }

  private static List<String> notes(Eviction eviction) {
    List<String> notes = new ArrayList<>();
    eviction
        .obstacle()
        .ifPresent(
            each ->
                notes.add("%s. %s. [%s]".formatted(each.message(), each.help(), each.reason())));
    eviction.stranded().ifPresent(cause -> notes.add("It cannot come back, since " + cause + "."));
    eviction.warnings().forEach(warning -> notes.add("warning: " + warning));
    return notes;
  }

  private List<String> warnings() {
    List<String> warnings = new ArrayList<>();
    if (!forecast.ready()) {
      warnings.add(
          "the node's kubelet does not report, so evicted pods stay Terminating until it does");
    }
    if (!forecast.unguarded().isEmpty()) {
      warnings.add(
          "no webhook of kbguard's guards "
              + String.join(", ", forecast.unguarded())
              + ", so a drain evicts there even what the guards would refuse");
    }
    return warnings;
  }

  @Override
  public void addTo(ObjectNode json) {
    json.put("node", forecast.node())
        .put("cordoned", forecast.cordoned())
        .put("drain", Report.word(forecast.outcome()));
    ArrayNode evictions = json.putArray("evictions");
    forecast.evictions().forEach(each -> describe(each, evictions.addObject()));
    ArrayNode stops = json.putArray("stops");
    forecast
        .stops()
        .forEach(
            each ->
                stops
                    .addObject()
                    .put("namespace", each.namespace())
                    .put("component", each.component())
                    .put("message", each.message()));
    forecast.flags().forEach(json.putArray("flags")::add);
    forecast.gaps().forEach(json.putArray("unchecked")::add);
    warnings().forEach(json.putArray("warnings")::add);
  }

  private static void describe(Eviction eviction, ObjectNode json) {
    Optional<Eviction.Obstacle> obstacle = eviction.obstacle();
    json.put("namespace", eviction.namespace())
        .put("pod", eviction.name())
        .put("component", Strings.emptyToNull(eviction.component()))
        .put("outcome", Report.word(eviction.outcome()))
        .put("reason", obstacle.map(Eviction.Obstacle::reason).orElse(null))
        .put("message", obstacle.map(Eviction.Obstacle::message).orElse(null))
        .put("help", obstacle.map(Eviction.Obstacle::help).orElse(null))
        .put("stranded", eviction.stranded().orElse(null));
    obstacle.map(Eviction.Obstacle::pods).orElse(List.of()).forEach(json.putArray("waitsFor")::add);
    eviction.warnings().forEach(json.putArray("warnings")::add);
  }
}

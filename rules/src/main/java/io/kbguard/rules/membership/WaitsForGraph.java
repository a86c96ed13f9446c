package io.kbguard.rules.membership;

import io.kbguard.rules.Fix;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.tree.Place;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The waits-for graph of one scale-out. A cycle through the join is a deadlock. */
final class WaitsForGraph {
  /** Something that must happen before a new pod is a member. */
  enum ScaleOutStage {
    JOIN_RUNS,
    COMPONENT_RUNNING,
    POD_READY,
    PROCESS_STARTS,
    INIT_DONE,
    MEMBER_LISTED
  }

  /**
   * One stage waits for another.
   *
   * @param reason the evidence, as one step of the printed cycle
   * @param fault what an addon's own choice adds to the cycle; empty for how things always work
   */
  record Edge(ScaleOutStage from, ScaleOutStage to, String reason, Optional<Culprit> fault) {}

  /**
   * The part of a cycle that the addon can change.
   *
   * @param summary completes "memberJoin can never run: …"
   * @param unless a kind of object that would remove the edge
   */
  record Culprit(
      String summary,
      String effect,
      String cure,
      Place place,
      Severity severity,
      Optional<ResourceKind> unless,
      Optional<Fix> fix) {
    Culprit withFix(Optional<Fix> edit) {
      return new Culprit(summary, effect, cure, place, severity, unless, edit);
    }
  }

  private final List<Edge> edges = new ArrayList<>();

  void add(ScaleOutStage from, ScaleOutStage to, String reason) {
    edges.add(new Edge(from, to, reason, Optional.empty()));
  }

  void add(ScaleOutStage from, ScaleOutStage to, String reason, Culprit fault) {
    // One edge of each strength keeps the search small, however many waits the scripts have.
    boolean known =
        edges.stream()
            .filter(edge -> edge.from() == from && edge.to() == to)
            .flatMap(edge -> edge.fault().stream())
            .anyMatch(other -> other.severity() == fault.severity());
    if (!known) {
      edges.add(new Edge(from, to, reason, Optional.of(fault)));
    }
  }

  /** Returns the cycle through the join that is most certain, and of those the shortest. */
  Optional<List<Edge>> cycle() {
    List<List<Edge>> cycles = new ArrayList<>();
    extend(List.of(), ScaleOutStage.JOIN_RUNS, cycles);
    return cycles.stream()
        .min(
            Comparator.comparing(WaitsForGraph::certainty, Comparator.reverseOrder())
                .thenComparing(List::size));
  }

  private static Severity certainty(List<Edge> cycle) {
    return cycle.stream()
        .flatMap(edge -> edge.fault().stream())
        .map(Culprit::severity)
        .min(Comparator.naturalOrder())
        .orElse(Severity.ERROR);
  }

  private void extend(List<Edge> path, ScaleOutStage at, List<List<Edge>> cycles) {
    for (Edge edge : edges) {
      if (edge.from() != at || path.stream().anyMatch(taken -> taken.to() == edge.to())) {
        continue;
      }
      List<Edge> longer = Stream.concat(path.stream(), Stream.of(edge)).toList();
      if (edge.to() == ScaleOutStage.JOIN_RUNS) {
        cycles.add(longer);
      } else {
        extend(longer, edge.to(), cycles);
      }
    }
  }
}

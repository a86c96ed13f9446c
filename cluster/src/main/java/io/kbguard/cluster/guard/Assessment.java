package io.kbguard.cluster.guard;

import io.kbguard.cluster.plan.Disruption;
import io.kbguard.cluster.plan.EnsemblePlan;
import io.kbguard.cluster.status.Observation;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.Verdict;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The verdict on all plans of one request.
 *
 * @param engines the ids of those that it rests on: all, or the one whose ensemble is refused
 */
public record Assessment(List<Observation> observations, Verdict verdict, Set<String> engines) {
  public static Assessment of(Disruption disruption, List<Observation> observations) {
    Verdict verdict = disruption.known();
    Set<String> engines = new TreeSet<>();
    Set<String> released =
        Plan.union(disruption.plans().stream().map(EnsemblePlan::plan).toList(), Plan::released);
    for (Observation observation : observations) {
      String engine = observation.status().engine().id();
      for (Plan plan : disruption.plansFor(observation.ensemble())) {
        verdict = verdict.and(() -> observation.alongside(released).judge(plan));
        engines.add(engine);
        if (!verdict.allowed()) {
          return new Assessment(observations, verdict, Set.of(engine));
        }
      }
    }
    return new Assessment(observations, verdict, engines);
  }

  Assessment with(Verdict other) {
    return new Assessment(observations, other, engines);
  }

  /** Returns what the metrics and the log say of it. */
  Map<String, String> tags() {
    Map<String, String> tags = new TreeMap<>();
    if (!engines.isEmpty()) {
      tags.put("engine", String.join(",", engines));
    }
    verdict.denial().ifPresent(denial -> tags.put("reason", denial.reason().id()));
    return tags;
  }
}

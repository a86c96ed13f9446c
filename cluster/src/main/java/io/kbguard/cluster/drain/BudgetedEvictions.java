package io.kbguard.cluster.drain;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.kubeblocks.Pods;
import io.kbguard.ensemble.safety.Explanations;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Applies the PodDisruptionBudgets, as the API server does once the guards have let a pod go. */
final class BudgetedEvictions {
  private static final String REASON = "disruption-budget";

  private final Function<String, List<JsonNode>> budgets;
  private final Function<JsonNode, List<String>> unschedulable;

  /** The pods that have used up a part of each budget, and those that will never give it back. */
  private final ListMultimap<JsonNode, String> taken = ArrayListMultimap.create();

  private final ListMultimap<JsonNode, String> gone = ArrayListMultimap.create();

  /**
   * Starts with no pod evicted.
   *
   * @param budgets gives those of a namespace
   * @param unschedulable gives the pods under a budget that are away already, and find no node
   */
  BudgetedEvictions(
      Function<String, List<JsonNode>> budgets, Function<JsonNode, List<String>> unschedulable) {
    this.budgets = budgets;
    this.unschedulable = unschedulable;
  }

  /** As with the guards, those that cannot come back go first. */
  List<Eviction> forecast(List<Eviction> guarded) {
    List<Eviction> evictions = new ArrayList<>();
    guarded.stream()
        .sorted(
            Comparator.comparing((Eviction each) -> !isExempt(each.pod()))
                .thenComparing(each -> each.outcome() != Eviction.Outcome.PASSES)
                .thenComparing(each -> each.stranded().isEmpty())
                .thenComparing(Eviction::name))
        .forEachOrdered(each -> evictions.add(apply(each)));
    return evictions;
  }

  private static boolean isExempt(JsonNode pod) {
    return DrainFlags.hasEnded(pod) || Pods.phase(pod).equals("Pending") || Api.isDeleting(pod);
  }

  private Eviction apply(Eviction eviction) {
    JsonNode pod = eviction.pod();
    List<JsonNode> covering =
        budgets.apply(eviction.namespace()).stream()
            .filter(each -> Selectors.matches(each.at("/spec/selector"), pod))
            .toList();
    if (covering.isEmpty() || eviction.outcome() == Eviction.Outcome.NEVER) {
      return eviction;
    }
    if (covering.size() > 1 && !isExempt(pod)) {
      String names = covering.stream().map(Api::nameOf).collect(Collectors.joining(", "));
      return eviction.held(
          Eviction.Outcome.NEVER,
          new Eviction.Obstacle(
              REASON,
              "the API server evicts no pod that has several PodDisruptionBudgets: " + names,
              "Make only one of them select it",
              List.of()));
    }
    JsonNode budget = covering.get(0);
    Eviction result =
        isExempt(pod) || costsNothing(pod, budget) ? eviction : within(budget, eviction);
    if (result.outcome() != Eviction.Outcome.NEVER
        && eviction.stranded().isPresent()
        && !DrainFlags.hasEnded(pod)) {
      gone.put(budget, eviction.name());
    }
    return result;
  }

  private static boolean costsNothing(JsonNode pod, JsonNode budget) {
    int desired = count(budget, "desiredHealthy");
    return !Pods.isReady(pod)
        && (budget.at("/spec/unhealthyPodEvictionPolicy").asString("").equals("AlwaysAllow")
            || (desired > 0 && count(budget, "currentHealthy") >= desired));
  }

  private Eviction within(JsonNode budget, Eviction eviction) {
    String title = "the PodDisruptionBudget " + Api.nameOf(budget);
    boolean passes = eviction.outcome() == Eviction.Outcome.PASSES;
    if (budget.at("/status/observedGeneration").asLong(0)
        < budget.at("/metadata/generation").asLong(0)) {
      return passes
          ? waits(
              eviction,
              title + " has no current status",
              "Wait for Kubernetes' disruption controller",
              List.of())
          : eviction;
    }
    List<String> earlier = List.copyOf(taken.get(budget));
    if (count(budget, "disruptionsAllowed") > earlier.size()) {
      if (passes) {
        taken.put(budget, eviction.name());
      }
      return eviction;
    }
    int expected = count(budget, "expectedPods");
    String needs =
        "%s needs %d healthy of %s"
            .formatted(title, count(budget, "desiredHealthy"), Explanations.count(expected, "pod"));
    List<String> lost =
        Stream.concat(gone.get(budget).stream(), unschedulable.apply(budget).stream()).toList();
    if (expected > 0 && expected - lost.size() - 1 < count(budget, "desiredHealthy")) {
      return eviction.held(
          Eviction.Outcome.NEVER,
          new Eviction.Obstacle(
              REASON,
              needs
                  + (lost.isEmpty()
                      ? ""
                      : ", and " + String.join(", ", lost) + " cannot come back"),
              "Add a replica, or relax the budget",
              lost));
    }
    if (!passes) {
      return eviction;
    }
    return earlier.isEmpty()
        ? waits(
            eviction,
            needs + ", and has " + count(budget, "currentHealthy"),
            "Make its other pods Ready",
            earlier)
        : waits(
            eviction,
            needs,
            "It goes on by itself once %s is replaced by a Ready pod"
                .formatted(String.join(" or ", earlier)),
            earlier);
  }

  private static Eviction waits(Eviction eviction, String message, String help, List<String> pods) {
    return eviction.held(
        Eviction.Outcome.WAITS, new Eviction.Obstacle(REASON, message, help, pods));
  }

  private static int count(JsonNode budget, String field) {
    return budget.path("status").path(field).asInt(0);
  }
}

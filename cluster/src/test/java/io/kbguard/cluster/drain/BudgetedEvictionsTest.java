package io.kbguard.cluster.drain;

import static io.kbguard.cluster.component.Fixtures.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.cluster.component.Fixtures;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class BudgetedEvictionsTest {
  private static JsonNode budget(String name, String spec, int healthy, int needed) {
    return json(
        """
        metadata: {name: %s, generation: 1}
        spec: {%s}
        status: {observedGeneration: 1, expectedPods: 3, currentHealthy: %d, desiredHealthy: %d, disruptionsAllowed: %d}
        """
            .formatted(name, spec, healthy, needed, Math.max(0, healthy - needed)));
  }

  /** One letter a pod: Ready, Not Ready, or Stranded once it is evicted. */
  private static String outcomes(String pods, List<String> unschedulable, JsonNode... budgets) {
    List<Eviction> evictions =
        IntStream.range(0, pods.length())
            .mapToObj(
                index ->
                    Eviction.passing(
                        Fixtures.pod(index, "", pods.charAt(index) != 'N', 0),
                        Optional.of("it is pinned").filter(cause -> pods.charAt(index) == 'S')))
            .toList();
    return new BudgetedEvictions(namespace -> List.of(budgets), budget -> unschedulable)
        .forecast(evictions).stream()
            .sorted(Comparator.comparing(Eviction::name))
            .map(each -> each.outcome().name())
            .collect(Collectors.joining(" "));
  }

  @ParameterizedTest
  @CsvSource({
    "R, 3, 2, PASSES",
    "RR, 3, 2, PASSES WAITS",
    "RR, 3, 1, PASSES PASSES",
    "RS, 3, 2, NEVER PASSES",
    "R, 2, 2, WAITS",
    "R, 3, 3, NEVER",
    "N, 2, 2, PASSES",
    "N, 1, 2, WAITS"
  })
  void budgetLetsAsManyGoAsItCanSpare(String pods, int healthy, int needed, String expected) {
    assertThat(outcomes(pods, List.of(), budget("b", "selector: {}", healthy, needed)))
        .isEqualTo(expected);
  }

  @Test
  void podThatFindsNoNodeNeverGivesItsShareBack() {
    assertThat(outcomes("R", List.of("pending"), budget("b", "selector: {}", 2, 2)))
        .isEqualTo("NEVER");
  }

  @Test
  void policyMayLetAPodGoThatIsNotReady() {
    assertThat(
            outcomes(
                "N",
                List.of(),
                budget("b", "selector: {}, unhealthyPodEvictionPolicy: AlwaysAllow", 1, 2)))
        .isEqualTo("PASSES");
  }

  @Test
  void twoBudgetsForbidEveryEvictionAndOneWithoutASelectorNone() {
    JsonNode lenient = budget("b", "selector: {}", 3, 1);

    assertThat(outcomes("R", List.of(), lenient, budget("c", "selector: {}", 3, 1)))
        .isEqualTo("NEVER");
    assertThat(outcomes("R", List.of(), lenient, budget("c", "", 3, 3))).isEqualTo("PASSES");
  }
}

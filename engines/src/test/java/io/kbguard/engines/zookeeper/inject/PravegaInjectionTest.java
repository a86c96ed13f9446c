package io.kbguard.engines.zookeeper.inject;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.engines.zookeeper.join.MemberClaims;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class PravegaInjectionTest {
  private static JsonNode object(String name, int second, String policy) {
    return JsonMapper.shared()
        .readTree(
            """
            {"metadata": {"name": "%s", "uid": "uid-%1$s", "creationTimestamp": "%s"},
             "spec": {"podManagementPolicy": "%s"}}
            """
                .formatted(name, Instant.ofEpochSecond(second), policy));
  }

  /** The StatefulSet is created in second 50. */
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "made by the controller, OrderedReady, 50, 60, true, ''",
    "the first one replaced, OrderedReady, 70, 60, true, uid-data-zk-0",
    "kept from an earlier cluster but for the first, OrderedReady, 50, 10, true, uid-data-zk-0",
    "all made beforehand, OrderedReady, 10, 11, false, ''",
    "all made at once, Parallel, 51, 50, false, ''"
  })
  void readsFromTheClaimsWhetherAnotherPodHasRun(
      String history, String policy, int own, int other, boolean hasRun, String replacement) {
    List<JsonNode> claims =
        List.of(
            object("data-zk-0", own, ""),
            object("data-zk-1", other, ""),
            object("data-zk-other-2", 1, ""),
            object("logs-zk-2", 1, ""));

    assertThat(PravegaInjection.claimsBeside("data-zk-0", object("zk", 50, policy), claims))
        .as(history)
        .isEqualTo(new MemberClaims(hasRun ? List.of(1) : List.of(), replacement));
  }
}

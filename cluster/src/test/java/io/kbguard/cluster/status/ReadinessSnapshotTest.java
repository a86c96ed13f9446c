package io.kbguard.cluster.status;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.component.Fixtures;
import io.kbguard.ensemble.safety.MemberStatus;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class ReadinessSnapshotTest {
  private static final String VOTING =
      "{name: leader, participatesInQuorum: true}, {name: follower, participatesInQuorum: true}";

  /** A pod is given by its role, and is not Ready if it has none. */
  private static long voters(String roles, String... pods) {
    JsonNode[] all =
        IntStream.range(0, pods.length)
            .mapToObj(i -> Fixtures.pod(i, pods[i], !pods[i].isEmpty(), 0))
            .toArray(JsonNode[]::new);
    Ensemble ensemble =
        Fixtures.ensemble(
            "{replicas: " + pods.length + "}",
            "",
            Fixtures.definition("{roles: [" + roles + "]}"),
            all);
    return ReadinessSnapshot.of(ensemble, Set.of(), "").members().stream()
        .filter(member -> member.vote() == MemberStatus.Vote.VOTER)
        .count();
  }

  @Test
  void podWithoutRoleVotesUnlessItMayBeObserver() {
    assertThat(voters(VOTING + ", {name: observer}", "leader", "follower", "")).isEqualTo(3);
    assertThat(voters(VOTING + ", {name: observer}", "leader", "follower", "follower", ""))
        .isEqualTo(3);
    assertThat(voters(VOTING, "leader", "follower", "follower", "")).isEqualTo(4);
  }

  @Test
  void nothingIsCertainWithoutVotingRolesOrBeforeTheFirstOne() {
    assertThat(voters("{name: primary}", "primary", "")).isZero();
    assertThat(voters(VOTING, "", "", "")).isZero();
  }
}

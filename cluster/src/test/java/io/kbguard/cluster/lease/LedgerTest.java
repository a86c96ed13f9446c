package io.kbguard.cluster.lease;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.component.Fixtures;
import io.kbguard.cluster.status.LeaderHistory;
import io.kbguard.cluster.status.ReadinessSnapshot;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.Snapshot;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

class LedgerTest {
  private static final Instant NOON = Instant.parse("2030-01-01T12:00:00Z");
  private static final Set<String> FIRST = Set.of("c-db-0");

  private static Ensemble withPod(boolean ready, int restarts) {
    return Fixtures.ensemble(
        "{replicas: 1}", "", Fixtures.definition("{}"), Fixtures.pod(0, "", ready, restarts));
  }

  private static Ledger after(int seconds, Ensemble ensemble) {
    return Ledger.EMPTY
        .clearing(withPod(true, 0), FIRST, FIRST, true, NOON)
        .settled(ensemble, ReadinessSnapshot.of(ensemble, Set.of(), ""), NOON.plusSeconds(seconds));
  }

  @Test
  void clearanceLapsesIfThePodNeverGoesDown() {
    assertThat(after(59, withPod(true, 0)).going(withPod(true, 0), NOON.plusSeconds(59)))
        .isEqualTo(FIRST);
    assertThat(after(60, withPod(true, 0)).cleared()).isEmpty();
  }

  @Test
  void clearanceIsHeldUntilTheMemberServesAgain() {
    assertThat(after(600, withPod(false, 1)).cleared()).containsOnlyKeys(FIRST);
    assertThat(after(5, withPod(true, 1)).cleared()).isEmpty();
  }

  @Test
  void firstFormatIsRead() {
    String stored =
        """
        {"version":1,"answered":true,"leaderlessSince":7,"cleared":{"a":{"pod":"u/0","at":8}},"waived":{"b":{"pod":"v/1f","at":9}}}\
        """;

    Ledger ledger = Ledger.read(JsonMapper.shared().readTree(stored));

    assertThat(ledger.answered()).isTrue();
    assertThat(ledger.cleared())
        .isEqualTo(Map.of("a", new Ledger.Clearance("u/0", 8, false, false)));
    assertThat(ledger.waived()).isEqualTo(Map.of("b", new Ledger.RollWaiver("v/1f", 9, null)));
    assertThat(Ledger.read(JsonMapper.shared().readTree(ledger.text()))).isEqualTo(ledger);
  }

  @Test
  void newerFormatIsRefused() {
    assertThatThrownBy(() -> Ledger.read(JsonMapper.shared().readTree("{\"version\": 2}")))
        .hasMessageContaining("version 2");
  }

  @Test
  void restartOfItsContainerDoesNotUseUpAPodsEviction() {
    Ledger evicted = Ledger.EMPTY.clearing(withPod(false, 0), FIRST, Set.of(), false, NOON);
    assertThat(evicted.going(withPod(true, 1), NOON)).isEqualTo(FIRST);
    assertThat(evicted.awaited()).isEmpty();
  }

  private static Ledger leaderless(Ledger ledger, int... seconds) {
    MemberStatus waiting =
        MemberStatus.unheard(
            "m", "", MemberStatus.Vote.UNKNOWN, MemberStatus.State.NOT_SERVING, "");
    Snapshot snapshot = Snapshot.ofVoters(List.of(waiting), Snapshot.Status.NO_LEADER, "");
    for (int each : seconds) {
      ledger = ledger.afterProbe(snapshot, NOON.plusSeconds(each), NOON.plusSeconds(each));
    }
    return ledger;
  }

  @Test
  void timeWithoutLeaderCountsOnlyWhileSomebodyLooks() {
    assertThat(leaderless(Ledger.EMPTY, 0, 10, 20, 30, 40).leaderless()).hasSeconds(40);
    assertThat(leaderless(Ledger.EMPTY, 0, 40).leaderless()).isZero();
  }

  @Test
  void timeWithoutLeaderStartsAnewAfterOneWasSeen() {
    Ledger stored = leaderless(Ledger.EMPTY, 0, 10);
    LeaderHistory memory = new LeaderHistory();
    assertThat(leaderless(memory.recall("u", stored), 15).leaderless()).hasSeconds(15);

    memory.keep("u", stored.withHistory(true, 0, 0), NOON.plusSeconds(12));
    assertThat(leaderless(memory.recall("u", stored), 15).leaderless()).isZero();
  }
}

package io.kbguard.cluster.guard;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.ensemble.safety.Member;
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
    return Given.ensemble(
        "{replicas: 1}", "", Given.definition("{}"), Given.pod(0, "", ready, restarts));
  }

  private static Ledger after(int seconds, Ensemble ensemble) {
    return Ledger.EMPTY
        .clearing(withPod(true, 0), FIRST, NOON)
        .settled(ensemble, Presumption.of(ensemble), NOON.plusSeconds(seconds));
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

    assertThat(ledger)
        .isEqualTo(
            new Ledger(
                true,
                7,
                Map.of("a", new Ledger.Entry("u/0", 8)),
                Map.of("b", new Ledger.Entry("v/1f", 9))));
    assertThat(ledger.text()).isEqualTo(stored);
  }

  @Test
  void timeWithoutLeaderStartsAnewAfterOneWasSeen() {
    Member waiting = Member.unheard("m", "", Member.Vote.UNKNOWN, Member.State.NOT_SERVING, "");
    Snapshot leaderless =
        new Snapshot.Quorum(List.of(waiting), Snapshot.Quorum.Status.NO_LEADER, "");
    Ledger stored = Ledger.EMPTY.hearing(leaderless, NOON);
    Memory memory = new Memory();
    Instant later = NOON.plusSeconds(40);

    assertThat(memory.recall("u", stored, later).hearing(leaderless, later).leaderless(later))
        .hasSeconds(40);
    memory.keep("u", stored.withHistory(true, 0), NOON.plusSeconds(20));
    assertThat(memory.recall("u", stored, later).hearing(leaderless, later).leaderless(later))
        .isZero();
  }
}

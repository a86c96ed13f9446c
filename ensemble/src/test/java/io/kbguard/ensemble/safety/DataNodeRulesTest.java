package io.kbguard.ensemble.safety;

import static io.kbguard.ensemble.safety.Scenes.add;
import static io.kbguard.ensemble.safety.Scenes.evict;
import static io.kbguard.ensemble.safety.Scenes.remove;
import static io.kbguard.ensemble.safety.Scenes.restart;
import static io.kbguard.ensemble.safety.Scenes.verdict;
import static io.kbguard.ensemble.safety.Scenes.wipe;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DataNodeRulesTest {
  private static final Map<String, Long> NONE = Map.of();

  private static Situation nodes(String letters, Snapshot.Blocks blocks) {
    return Scenes.of(
        new Snapshot.DataNodes(Scenes.members(letters), Scenes.members("L"), Optional.of(blocks)));
  }

  private static Situation nodes(String letters, int replication) {
    return nodes(
        letters, new Snapshot.Blocks(replication, false, 0, 0, NONE, NONE, Optional.empty()));
  }

  /** Each placement is given by the ordinals of its holders, such as "012". */
  private static Situation holding(String letters, String... placements) {
    Map<String, Long> used =
        Scenes.members(letters).stream().collect(Collectors.toMap(Member::name, member -> 0L));
    List<Snapshot.Placement> blocks =
        Stream.of(placements)
            .map(each -> each.chars().mapToObj(c -> "m" + (char) c).collect(Collectors.toSet()))
            .map(holders -> new Snapshot.Placement(holders, 1, 1))
            .toList();
    return nodes(letters, new Snapshot.Blocks(3, false, 0, 0, used, used, Optional.of(blocks)));
  }

  @Test
  void volumeGoesOnlyIfEveryBlockKeepsACopyOnAWorkingNode() {
    assertThat(verdict(holding("FFFF", "012", "1"), wipe("m0"))).isEqualTo("allow");
    assertThat(verdict(holding("FFFF", "012", "1"), wipe("m1"))).isEqualTo("last-copy");
    assertThat(verdict(holding("FSFF", "012", "1"), remove("m1"))).isEqualTo("last-copy");
    assertThat(verdict(holding("FFFF", "012", "1"), remove("m1"))).isEqualTo("allow");
    assertThat(verdict(holding("FSFF", "01"), wipe("m0"))).isEqualTo("last-copy");
    assertThat(verdict(holding("FFFF", "01").withGoing(Set.of("m1")), wipe("m0")))
        .isEqualTo("last-copy");
  }

  @Test
  void unknownPlacesProveNoCopy() {
    Map<String, Long> used = Map.of("m0", 1L);
    Snapshot.Blocks unlocated = new Snapshot.Blocks(3, false, 0, 0, used, used, Optional.empty());
    assertThat(verdict(nodes("FFFF", unlocated), wipe("m0"))).isEqualTo("last-copy");
  }

  @ParameterizedTest
  @CsvSource({
    "FFFF, allow",
    "FFF, replication",
    "FSFF, replication",
    "FDFF, replication",
    "FSFFF, allow"
  })
  void scaleInKeepsTheReplicationFactor(String members, String expected) {
    assertThat(verdict(nodes(members, 3), remove("m0"))).isEqualTo(expected);
  }

  @Test
  void scaleInNeedsHealthyNamespaceAndRoom() {
    assertThat(
            verdict(
                nodes("FFFF", new Snapshot.Blocks(3, true, 0, 0, NONE, NONE, Optional.empty())),
                remove("m3")))
        .isEqualTo("safe-mode");
    assertThat(
            verdict(
                nodes("FFFF", new Snapshot.Blocks(3, false, 1, 0, NONE, NONE, Optional.empty())),
                remove("m3")))
        .isEqualTo("missing-blocks");
    assertThat(
            verdict(
                nodes("FFFF", new Snapshot.Blocks(3, false, 0, 1, NONE, NONE, Optional.empty())),
                remove("m3")))
        .isEqualTo("warn");
    assertThat(
            verdict(
                nodes(
                    "FFFF",
                    new Snapshot.Blocks(
                        3,
                        false,
                        0,
                        0,
                        Map.of("m3", 9L),
                        Map.of("m0", 8L, "m3", 99L),
                        Optional.empty())),
                remove("m3")))
        .isEqualTo("no-room");
  }

  @Test
  void scaleOutPassesWhateverTheState() {
    Situation unheard =
        Scenes.of(
            new Snapshot.DataNodes(Scenes.members("SS"), Scenes.members("S"), Optional.empty()));

    assertThat(verdict(unheard, add("m2"))).isEqualTo("allow");
    assertThat(verdict(unheard, remove("m1"))).isEqualTo("silent");
    assertThat(
            verdict(
                nodes("FD", new Snapshot.Blocks(3, true, 5, 5, NONE, NONE, Optional.empty())),
                add("m2")))
        .isEqualTo("allow");
  }

  @Test
  void stoppedNodeMayGoUnlessItCouldHoldTheLastCopy() {
    assertThat(verdict(nodes("FFS", 3), remove("m2"))).isEqualTo("allow");
    assertThat(verdict(nodes("FFS", 3), wipe("m2"))).isEqualTo("allow");
    assertThat(verdict(nodes("FFS", 1), wipe("m2"))).isEqualTo("replication");
    assertThat(
            verdict(
                nodes("FFD", new Snapshot.Blocks(1, false, 2, 2, NONE, NONE, Optional.empty())),
                wipe("m2")))
        .isEqualTo("missing-blocks");
  }

  @Test
  void withoutDecommissioningFewerLeaveThanThereAreCopies() {
    Situation abrupt = Scenes.with(nodes("FFFFFF", 2), Traits.Growth.VOTES_FIRST, false);

    assertThat(verdict(abrupt, remove("m5"))).isEqualTo("allow");
    assertThat(verdict(abrupt, remove("m4", "m5"))).isEqualTo("replication");
  }

  @Test
  void restartKeepsOneCopyWithinReach() {
    assertThat(verdict(nodes("FFS", 3), restart(3))).isEqualTo("allow");
    assertThat(verdict(nodes("FSS", 3), evict("m0"))).isEqualTo("replication");
    assertThat(verdict(nodes("FSS", 3), evict("m1"))).isEqualTo("allow");
    assertThat(verdict(nodes("FFF", 2).withGoing(Set.of("m1")), evict("m0"))).isEqualTo("busy");
    assertThat(verdict(nodes("FFF", 1), evict("m0"))).isEqualTo("warn");
    assertThat(Safety.bears(nodes("FFFS", 3))).isEqualTo(1);
  }

  @Test
  void evictionDoesNotWaitForBlocksThatCannotComeBack() {
    Snapshot.Blocks missing = new Snapshot.Blocks(3, false, 1, 0, NONE, NONE, Optional.empty());

    assertThat(verdict(nodes("FFF", missing), evict("m0"))).isEqualTo("warn");
    assertThat(verdict(nodes("FFFD", missing), evict("m0"))).isEqualTo("missing-blocks");
    assertThat(verdict(nodes("FFF", missing), restart(3))).isEqualTo("missing-blocks");
  }
}

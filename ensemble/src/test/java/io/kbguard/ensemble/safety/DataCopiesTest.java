package io.kbguard.ensemble.safety;

import static io.kbguard.ensemble.safety.Examples.add;
import static io.kbguard.ensemble.safety.Examples.evict;
import static io.kbguard.ensemble.safety.Examples.remove;
import static io.kbguard.ensemble.safety.Examples.restart;
import static io.kbguard.ensemble.safety.Examples.verdict;
import static io.kbguard.ensemble.safety.Examples.wipe;
import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.ensemble.safety.DataCopies.DiskUsage;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DataCopiesTest {
  private static EnsembleStatus nodes(String letters, DataCopies copies) {
    return Examples.of(Snapshot.of(Examples.members(letters), Snapshot.Status.LED, "", copies));
  }

  private static EnsembleStatus nodes(String letters, int replication) {
    return nodes(letters, copies(replication, 0, 0, Map.of()));
  }

  private static DataCopies copies(
      int replication, long missing, long few, Map<String, DiskUsage> disks) {
    return new DataCopies("node", "block", replication, missing, few, disks, Optional.empty());
  }

  /** Each placement is given by the ordinals of its holders, such as "012". */
  private static EnsembleStatus holding(String letters, String... placements) {
    Map<String, DiskUsage> disks =
        Examples.members(letters).stream()
            .collect(Collectors.toMap(MemberStatus::name, member -> new DiskUsage(0, 0)));
    List<DataCopies.Placement> blocks =
        Stream.of(placements)
            .map(each -> each.chars().mapToObj(c -> "m" + (char) c).collect(Collectors.toSet()))
            .map(holders -> new DataCopies.Placement(holders, 1, 1))
            .toList();
    return nodes(letters, new DataCopies("node", "block", 3, 0, 0, disks, Optional.of(blocks)));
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
    DataCopies unlocated = copies(3, 0, 0, Map.of("m0", new DiskUsage(1, 1)));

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
  void scaleInNeedsEveryBlockAndRoom() {
    Map<String, DiskUsage> disks = Map.of("m0", new DiskUsage(0, 8), "m3", new DiskUsage(9, 99));

    assertThat(verdict(nodes("FFFF", copies(3, 1, 0, Map.of())), remove("m3")))
        .isEqualTo("missing-blocks");
    assertThat(verdict(nodes("FFFF", copies(3, 0, 1, Map.of())), remove("m3"))).isEqualTo("warn");
    assertThat(verdict(nodes("FFFF", copies(3, 0, 0, disks)), remove("m3"))).isEqualTo("no-room");
  }

  @Test
  void scaleOutPassesWhateverTheState() {
    EnsembleStatus nodes = nodes("SS", 3);
    EnsembleStatus unheard =
        nodes.withSnapshot(
            nodes.snapshot().from(new Snapshot.Source("master", Examples.members("S"))));

    assertThat(verdict(unheard, add("m2"))).isEqualTo("allow");
    assertThat(verdict(unheard, remove("m1"))).isEqualTo("silent");
    assertThat(verdict(nodes("FD", copies(3, 5, 5, Map.of())), add("m2"))).isEqualTo("allow");
  }

  @Test
  void stoppedNodeMayGoUnlessItCouldHoldTheLastCopy() {
    assertThat(verdict(nodes("FFS", 3), remove("m2"))).isEqualTo("allow");
    assertThat(verdict(nodes("FFS", 3), wipe("m2"))).isEqualTo("allow");
    assertThat(verdict(nodes("FFS", 1), wipe("m2"))).isEqualTo("replication");
    assertThat(verdict(nodes("FFD", copies(1, 2, 2, Map.of())), wipe("m2")))
        .isEqualTo("missing-blocks");
  }

  @Test
  void withoutDecommissioningFewerLeaveThanThereAreCopies() {
    EnsembleStatus abrupt =
        Examples.with(nodes("FFFFFF", 2), MembershipPolicy.Growth.VOTES_FIRST, false);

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
    assertThat(nodes("FFFS", 3).failuresTolerated().orElseThrow()).isEqualTo(1);
  }

  @Test
  void evictionDoesNotWaitForBlocksThatCannotComeBack() {
    DataCopies missing = copies(3, 1, 0, Map.of());

    assertThat(verdict(nodes("FFF", missing), evict("m0"))).isEqualTo("warn");
    assertThat(verdict(nodes("FFFD", missing), evict("m0"))).isEqualTo("missing-blocks");
    assertThat(verdict(nodes("FFF", missing), restart(3))).isEqualTo("missing-blocks");
  }
}

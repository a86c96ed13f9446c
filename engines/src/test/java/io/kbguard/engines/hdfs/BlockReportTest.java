package io.kbguard.engines.hdfs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kbguard.ensemble.probe.UnusableReplyException;
import io.kbguard.ensemble.safety.DataCopies;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class BlockReportTest {
  private static final String FILES =
      """
      /one 10 bytes, replicated: replication=1, 1 block(s):  OK
      0. BP-1:blk_1_1 len=10 Live_repl=1  [DatanodeInfoWithStorage[10.0.0.1:9866,DS-a,DISK]]
      /coded 3000000 bytes, erasure-coded: policy=RS-6-3-1024k, 1 block(s):  OK
      0. BP-1:blk_-9_2 len=3000000 Live_repl=2  [blk_-9:DatanodeInfoWithStorage[10.0.0.1:9866,DS-a,DISK], \
      blk_-8:DatanodeInfoWithStorage[10.0.0.9:9866,DS-b,DISK]]
      """;

  @Test
  void codedBlockNeedsAsManyPartsAsItFillsAndAStrangerHoldsNone() throws UnusableReplyException {
    BlockReport report = BlockReport.parse(FILES + "The filesystem under path '/' is HEALTHY");
    assertThat(report.placements(Map.of("10.0.0.1:9866", "a")))
        .containsExactlyInAnyOrder(
            new DataCopies.Placement(Set.of("a"), 1, 1),
            new DataCopies.Placement(Set.of("a"), 3, 1));
  }

  @Test
  void reportThatBreaksOffProvesNothing() {
    assertThatThrownBy(() -> BlockReport.parse(FILES + "Fsck on path '/' FAILED"))
        .isInstanceOf(UnusableReplyException.class);
  }
}

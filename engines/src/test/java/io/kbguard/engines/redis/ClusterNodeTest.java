package io.kbguard.engines.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.ensemble.probe.UnusableReplyException;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ClusterNodeTest {
  @Test
  void readsHostsSlotsAndMigrations() throws UnusableReplyException {
    ClusterNode node =
        ClusterNode.parse(
            "ab fd00::1:6379@16379,s-0.svc,shard-id=1 myself,master - 0 0 7 connected 0-9 20"
                + " [5->-cd] [30-<-ef]");
    assertThat(node.hosts()).containsExactly("fd00::1", "s-0.svc");
    assertThat(node.port()).isEqualTo(6379);
    assertThat(node.slots()).isEqualTo(11);
    assertThat(node.openSlots()).isEqualTo(Map.of(5, "cd", 30, "ef"));
  }

  @Test
  void readsANodeThatHasNoAddress() throws UnusableReplyException {
    assertThat(ClusterNode.parse("ab :0@0 slave,fail,noaddr cd 1 2 3 disconnected").hosts())
        .isEmpty();
  }
}

package io.kbguard.cluster.workload;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReplacementBackoffTest {
  @Test
  void aFounderThatKeepsMissingItsPermitIsReplacedMoreAndMoreSlowlyWithoutEnd() {
    ReplacementBackoff backoff = ReplacementBackoff.NONE;
    List<Integer> deletedAt = new ArrayList<>();
    for (int second = 0; second < 1500; second++) {
      Instant now = Instant.EPOCH.plusSeconds(second);
      if (backoff.isDue(now)) {
        backoff = backoff.afterDeletion(now);
        deletedAt.add(second);
      }
    }
    assertThat(deletedAt).containsExactly(0, 1, 31, 151, 751, 1351);
  }
}

package io.kbguard.cluster.guard;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ClusterVisitsTest {
  @Test
  void frozenClustersHoldUpNoOther() throws InterruptedException {
    CountDownLatch thaw = new CountDownLatch(1);
    List<List<String>> groups =
        Stream.of("frozen", "frozen", "frozen", "sound", "sound").map(List::of).toList();

    List<String> results =
        ClusterVisits.run(
            groups,
            group -> {
              if (group.contains("frozen")) {
                thaw.await();
              }
              return group.get(0);
            },
            (group, cause) -> cause,
            (done, total) -> {
              if (done == 2) {
                thaw.countDown();
              }
            });

    assertThat(results).containsExactly("sound", "sound", "frozen", "frozen", "frozen");
  }

  @Test
  void lookThatFailsIsReportedWithItsCauseAndCountsAsDone() throws InterruptedException {
    List<String> progress = new ArrayList<>();

    List<String> results =
        ClusterVisits.<String, String>run(
            List.of(List.of("db", "proxy")),
            group -> {
              throw new IllegalStateException("no answer");
            },
            (group, cause) -> group + ": " + cause,
            (done, total) -> progress.add(done + " of " + total));

    assertThat(results).singleElement().asString().contains("[db, proxy]", "no answer");
    assertThat(progress).containsExactly("0 of 2", "2 of 2");
  }
}

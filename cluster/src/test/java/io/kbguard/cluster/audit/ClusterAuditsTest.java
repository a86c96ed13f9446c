package io.kbguard.cluster.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class ClusterAuditsTest {
  private static final Duration LONG = Duration.ofMinutes(1);
  private static final Duration BRIEF = Duration.ofMillis(1);

  private static ClusterList.Entry stop(String name) {
    return new ClusterList.Entry(new ObjectReference("v1", "Cluster", "team", name, name), false);
  }

  private static List<AuditItem> fault(ClusterList.Entry entry) {
    return List.of(
        AuditItem.of(entry.cluster(), "no-quorum", AuditItem.Level.ERROR, "no leader", ""));
  }

  @Test
  void onlyWhatASecondLookSeesTooIsAFinding() throws InterruptedException {
    List<String> visits = new CopyOnWriteArrayList<>();
    ClusterAudits rounds =
        new ClusterAudits(
            entry -> {
              String name = entry.cluster().name();
              boolean first = !visits.contains(name);
              visits.add(name);
              return name.equals("broken") || (name.equals("electing") && first)
                  ? fault(entry)
                  : List.of();
            },
            LONG,
            () -> {});

    assertThat(
            rounds.confirmed(
                List.of(stop("whole"), stop("electing"), stop("broken")), BRIEF, n -> {}))
        .isEqualTo(fault(stop("broken")));
    assertThat(visits)
        .containsExactlyInAnyOrder("whole", "electing", "electing", "broken", "broken");
  }

  @Test
  void aVisitDoesNotWaitForAnEarlierOne() throws InterruptedException {
    CountDownLatch both = new CountDownLatch(2);
    ClusterAudits rounds =
        new ClusterAudits(
            entry -> {
              both.countDown();
              both.await();
              return fault(entry);
            },
            LONG,
            () -> {});

    assertThat(rounds.confirmed(List.of(stop("slow"), stop("next")), Duration.ZERO, n -> {}))
        .extracting(AuditItem::check)
        .containsExactly("no-quorum", "no-quorum");
  }

  @Test
  void aVisitThatHangsOrFailsIsUnchecked() throws InterruptedException {
    ClusterAudits rounds =
        new ClusterAudits(
            entry -> {
              if (entry.cluster().name().equals("hanging")) {
                new CountDownLatch(1).await();
              }
              throw new KubernetesClientException("lost");
            },
            BRIEF,
            () -> {});

    assertThat(rounds.confirmed(List.of(stop("failing"), stop("hanging")), BRIEF, n -> {}))
        .extracting(AuditItem::level)
        .containsExactly(AuditItem.Level.UNCHECKED, AuditItem.Level.UNCHECKED);
  }

  @Test
  void silenceEndsTheRoundsOnlyIfTheApiServerStaysSilent() throws Exception {
    KubernetesClientException silence = new KubernetesClientException("lost", new IOException());
    ClusterAudits.Check unanswered =
        entry -> {
          throw silence;
        };
    Duration ample = Duration.ofMinutes(1);
    List<ClusterList.Entry> entries = List.of(stop("a"));

    assertThat(new ClusterAudits(unanswered, ample, () -> {}).confirmed(entries, BRIEF, n -> {}))
        .extracting(AuditItem::level)
        .containsExactly(AuditItem.Level.UNCHECKED);
    ClusterAudits cutOff =
        new ClusterAudits(
            unanswered,
            ample,
            () -> {
              throw silence;
            });
    assertThatThrownBy(() -> cutOff.confirmed(entries, BRIEF, n -> {})).isSameAs(silence);
  }
}

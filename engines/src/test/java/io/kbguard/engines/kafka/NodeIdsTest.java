package io.kbguard.engines.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.ensemble.probe.Endpoint;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class NodeIdsTest {
  private static Endpoint pod(String name, String host) {
    return new Endpoint(name, host, 9092);
  }

  @Test
  void podThatIsGoneIsNumberedLikeTheOthersOfItsComponent() {
    List<Endpoint> pods =
        List.of(
            pod("k-ctl-0", "10.0.0.1"),
            pod("k-ctl-1", ""),
            pod("k-brk-0", ""),
            pod("k-brk-1", "10.0.0.2"));
    NodeIds ids =
        new NodeIds(
            pods, Map.of(pods.get(0), 0, pods.get(3), 101), List.of(), List.of(0, 1, 100, 101));
    assertThat(pods).map(each -> ids.of(each).orElseThrow()).containsExactly(0, 1, 100, 101);
  }

  @Test
  void addressIsGivenAnIdOnlyWhereThereIsNoChoice() {
    List<Endpoint> nodes = List.of(pod("a:9092", "a"), pod("b:9092", "b"), pod("c:9092", "c"));
    Map<Endpoint, Integer> told = Map.of(nodes.get(0), 1);
    assertThat(new NodeIds(nodes, told, List.of(), List.of(1, 2, 3)).unknown()).hasSize(2);
    NodeIds ids =
        new NodeIds(
            nodes, told, List.of(new NodeReport.Registration(3, "b", 9092)), List.of(1, 2, 3));
    assertThat(nodes).map(each -> ids.of(each).orElseThrow()).containsExactly(1, 3, 2);
  }
}

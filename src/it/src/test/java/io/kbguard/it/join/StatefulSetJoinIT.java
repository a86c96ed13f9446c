package io.kbguard.it.join;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.clients.Ledger;
import io.kbguard.it.clients.Peer;
import io.kbguard.it.clients.ZooKeeperPeer;
import io.kbguard.it.harness.Json;
import io.kbguard.it.harness.Patience;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.join.Store.Type;
import io.kbguard.it.pods.Image;
import io.kbguard.it.pods.Images;
import io.kbguard.it.pods.PodRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

/** ZooKeeper as the Pravega operator runs it. */
class StatefulSetJoinIT {
  @RegisterExtension static final Guard GUARD = new Guard();
  @RegisterExtension final Stage stage = new Stage(StatefulSetJoinIT::image);

  private final Store store = stage.store();
  private final PodRunner runner = stage.runner();

  @Test
  void serverWhoseSavedListLacksItsIdStartsOnlyWithTheJoinStep() throws IOException {
    List<ObjectNode> objects =
        Json.documents(
            Json.resource(Stage.class, "operator.yaml").replace("NAMESPACE", store.namespace()));
    store.create(Type.CONFIG_MAP, objects.get(0));
    store.create(Type.STATEFUL_SET, objects.get(1));
    runner.resolve("demo-client", runner.address("demo-0"));
    Ledger ledger = stage.own(new Ledger(List.of(peer(0), peer(1))));
    resize(2, () -> ledger.writesThrough(1) > 0 && isReady("demo-1"));

    // A scale-in removes the server from the ensemble while it runs, and keeps its volume.
    Patience.until(
        "the removal",
        () ->
            runner.exec("demo-0", "zookeeper", "zkCli.sh", "reconfig", "-remove", "2").succeeded());
    Patience.until("the saved list", () -> votersSeenBy(1) == 1);
    resize(1, () -> store.get(Type.POD, "demo-1").isEmpty());
    resize(2, () -> runner.log("demo-1", "zookeeper").contains("My id 2 not in the peer list"));

    store.patch(
        Type.STATEFUL_SET,
        "demo",
        Json.yaml("spec: {template: {metadata: {labels: {kbguard.io/inject: 'true'}}}}"));
    store.delete(Type.POD, "demo-1");
    int earlier = ledger.writesThrough(1);
    resize(
        2, () -> ledger.writesThrough(1) > earlier && votersSeenBy(0) == 2 && votersSeenBy(1) == 2);

    assertThat(runner.log("demo-1", "zookeeper")).doesNotContain("not in the peer list");
    Set<String> missing = new HashSet<>(ledger.acknowledged());
    try (Peer returned = peer(1)) {
      Patience.untilAsserted("a read", () -> missing.removeAll(returned.keys()));
    }
    assertThat(missing).isEmpty();
    ledger.assertOneHistory();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @Tag("long")
  void theFirstPodOnAnEmptyOrRestoredVolumeWaitsForPodsThatAreGone(boolean restored)
      throws IOException {
    List<ObjectNode> objects =
        Json.documents(
            Json.resource(Stage.class, "operator.yaml").replace("NAMESPACE", store.namespace()));
    objects.get(1).withObject("/spec/template/metadata/labels").put("kbguard.io/inject", "true");
    store.create(Type.CONFIG_MAP, objects.get(0));
    store.create(Type.STATEFUL_SET, objects.get(1));
    runner.resolve("demo-client", runner.address("demo-0"));
    Ledger ledger = stage.own(new Ledger(List.of(peer(0), peer(1))));
    resize(1, () -> ledger.writesThrough(0) > 0);
    Path backup = Scratch.folder("backup");
    runner.freeze("demo-0");
    copy(runner.volume("data-demo-0"), backup);
    runner.thaw("demo-0");
    resize(2, () -> ledger.writesThrough(1) > 0 && votersSeenBy(0) == 2 && votersSeenBy(1) == 2);
    resize(
        0,
        () -> store.get(Type.POD, "demo-0").isEmpty() && store.get(Type.POD, "demo-1").isEmpty());
    store.delete(Type.CLAIM, "data-demo-0");
    Patience.until("the claim's end", () -> store.get(Type.CLAIM, "data-demo-0").isEmpty());
    runner.hold("demo-0");
    runner.hold("demo-1");
    resize(2, () -> store.get(Type.POD, "demo-0").isPresent());
    if (restored) {
      copy(backup, Files.createDirectories(runner.volume("data-demo-0")));
    }
    int earlier = ledger.writesThrough(0);

    runner.unhold("demo-0");

    resize(2, () -> store.get(Type.POD, "demo-1").isPresent());
    Patience.throughout(
        "no write alone", () -> assertThat(ledger.writesThrough(0)).isEqualTo(earlier));
    assertThat(runner.log("demo-0", "kbguard-join")).contains("waits for them");
    runner.unhold("demo-1");
    resize(2, () -> ledger.writesThrough(0) > earlier && votersSeenBy(0) == 2);
    Set<String> missing = new HashSet<>(ledger.acknowledged());
    try (Peer first = peer(0)) {
      Patience.untilAsserted("a read", () -> missing.removeAll(first.keys()));
    }
    assertThat(missing).isEmpty();
    ledger.assertOneHistory();
  }

  private static void copy(Path from, Path to) {
    Program.of("cp", "-a", "--sparse=always", from + "/.", to).run().orFail();
  }

  private void resize(int replicas, Callable<Boolean> outcome) {
    store.patch(Type.STATEFUL_SET, "demo", Json.yaml("spec: {replicas: %d}", replicas));
    Patience.until(
        "the outcome of " + replicas + " replicas",
        () -> {
          Instances.align(store, store.get(Type.STATEFUL_SET, "demo").orElseThrow());
          return outcome.call();
        });
  }

  private boolean isReady(String pod) {
    return store.api().client().pods().inNamespace(store.namespace()).withName(pod).isReady();
  }

  private int votersSeenBy(int ordinal) throws IOException {
    try (Peer peer = peer(ordinal)) {
      return Collections.frequency(peer.members().values(), "voter");
    }
  }

  private Peer peer(int ordinal) {
    return new ZooKeeperPeer(runner.address("demo-" + ordinal));
  }

  private static Image image(String name) {
    return name.contains("/operated/")
        ? Images.zooKeeper()
            .user(0)
            .script(
                "/usr/local/bin/zookeeperStart.sh", Json.resource(Stage.class, "operator-start.sh"))
            .script(
                "/usr/local/bin/zookeeperReady.sh", Json.resource(Stage.class, "operator-ready.sh"))
        : Images.byName(name);
  }
}

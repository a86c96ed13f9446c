package io.kbguard.it.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import io.fabric8.kubernetes.api.model.Pod;
import io.kbguard.it.clients.Ledger;
import io.kbguard.it.clients.Peer;
import io.kbguard.it.harness.Patience;
import io.kbguard.it.harness.Program;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** A Cluster of ZooKeeper or etcd, with a client that writes to each of its pods throughout. */
final class Ensembles implements AutoCloseable {

  private final Addon addon;
  private final Deployed cluster;
  private final Map<String, Ledger> ledgers = new ConcurrentHashMap<>();
  private final Map<String, Integer> writers = new ConcurrentHashMap<>();

  Ensembles(Addon addon, Deployed cluster) {
    this.addon = addon;
    this.cluster = cluster;
    cluster.onEachPod(this::writerOf);
  }

  private int writerOf(Pod pod) {
    return writers.computeIfAbsent(
        pod.getMetadata().getName(), name -> ledgerOf(pod).add(peer(name)));
  }

  private Ledger ledgerOf(Pod pod) {
    return ledgers.computeIfAbsent(
        componentOf(pod), component -> new Ledger(Duration.ofSeconds(1)));
  }

  private static String componentOf(Pod pod) {
    return pod.getMetadata().getLabels().get(Deployed.COMPONENT_LABEL);
  }

  Addon addon() {
    return addon;
  }

  Deployed cluster() {
    return cluster;
  }

  String pod(Object suffix) {
    return Deployed.NAME + "-" + addon.id() + "-" + suffix;
  }

  Peer peer(String pod) {
    return addon.connect(cluster.runner().address(pod));
  }

  String follower() {
    return cluster.pods().values().stream()
        .filter(pod -> "follower".equals(pod.getMetadata().getLabels().get("kubeblocks.io/role")))
        .findFirst()
        .orElseThrow()
        .getMetadata()
        .getName();
  }

  /** Overwrites the engine's files, so that it exits at each start. */
  void breakVolume(String pod) {
    cluster.runner().freeze(pod, addon.id());
    Program.of(
            "find",
            cluster.runner().volume("data-" + pod),
            "(",
            "-name",
            "db",
            "-o",
            "-name",
            "currentEpoch",
            ")")
        .with("-exec", "shred", "--iterations=1", "{}", "+")
        .run()
        .orFail();
    cluster.runner().kill(pod, addon.id());
    // After a second restart, kbguard would replace the pod of an etcd by itself.
    awaitCrashLoop(pod, 1);
  }

  void awaitCrashLoop(String pod, int restarts) {
    Patience.until(
        pod + " crashes again and again",
        () ->
            Stream.ofNullable(cluster.pods().get(pod))
                .flatMap(p -> p.getStatus().getContainerStatuses().stream())
                .anyMatch(container -> container.getRestartCount() >= restarts));
  }

  /** Replaces a pod with one whose data volume is empty. */
  void loseVolume(String pod) {
    cluster.takeDown(pod);
    Program.of("find", cluster.runner().volume("data-" + pod), "-mindepth", 1, "-delete")
        .run()
        .orFail();
    cluster.revive(pod);
  }

  /** Returns the pod that leads, by the engine's own word. */
  String leader() throws IOException {
    for (String pod : cluster.pods().keySet()) {
      try (Peer peer = peer(pod)) {
        if (peer.leads().isPresent()) {
          return pod;
        }
      }
    }
    throw new IOException("no pod leads");
  }

  /**
   * Waits until the Cluster runs with so many pods. Each must then list exactly the pods of its
   * Component as members, and hold every write that the Component has ever acknowledged.
   */
  void assertWhole(int size) {
    Patience.untilAsserted("the pods", () -> assertThat(cluster.pods().keySet()).hasSize(size));
    cluster.awaitPhase("Running");
    boolean observers = cluster.plane().release().addsObservers(addon);
    Map<String, Pod> all = cluster.pods();
    assertThat(all.keySet()).hasSize(size);
    all.forEach(
        (name, pod) -> {
          List<String> siblings =
              all.keySet().stream()
                  .filter(other -> componentOf(all.get(other)).equals(componentOf(pod)))
                  .toList();
          try (Peer peer = peer(name)) {
            Patience.untilAsserted(
                "the members of " + name, () -> assertMembers(peer, siblings, observers));
            ledgerOf(pod).assertHoldsEveryWrite(name, writerOf(pod), peer);
          }
        });
    ledgers.values().forEach(Ledger::assertOneHistory);
  }

  private static void assertMembers(Peer peer, List<String> pods, boolean observers)
      throws IOException {
    Map<String, String> listed = new TreeMap<>();
    peer.members().forEach((host, role) -> listed.put(host.split("[.]")[0], role));
    assertThat(listed)
        .isEqualTo(
            Maps.toMap(pods, pod -> observers && !pod.matches(".*-[012]") ? "learner" : "voter"));
  }

  @Override
  public void close() {
    ledgers.values().forEach(Ledger::close);
  }
}

package io.kbguard.it.fault;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.ensemble.join.VolumeFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;

/** A ZooKeeper cluster that a test takes through one chosen history. */
final class ZooKeeperPods {
  final Component component;

  private final ZooKeeperDriver driver;
  private final List<String> journal = new CopyOnWriteArrayList<>();
  private final Set<String> acknowledged = new HashSet<>();
  private int serial;

  ZooKeeperPods(ZooKeeperDriver driver, HostsFile hosts, String domain) {
    this.driver = driver;
    component = new Component(driver, hosts, domain, journal::add);
  }

  void found(int replicas) {
    component.setReplicas(replicas);
    component.found(component.ordinals());
    component.ordinals().forEach(this::awaitServing);
    component.ordinals().forEach(component::endPermit);
  }

  void scaleOut(int replicas) {
    int before = component.ordinals().size();
    component.setReplicas(replicas);
    List<Integer> added = component.ordinals().subList(before, replicas);
    added.forEach(component::start);
    for (int pod : added) {
      await(
          () -> {
            driver.memberJoin(component.member(pod), component.member(0));
            return true;
          });
    }
  }

  /** Gets that many writes acknowledged through a pod. */
  void write(int pod, int count) {
    int wanted = acknowledged.size() + count;
    await(
        () -> {
          try (Driver.Client client = driver.connect(component.member(pod))) {
            while (acknowledged.size() < wanted) {
              String key = serial++ + "-" + component.host(pod);
              client.put(key);
              acknowledged.add(key);
            }
          }
          return true;
        });
  }

  /** Writes until the last write is in no snapshot, which servers take at random moments. */
  void writePastSnapshots(int pod) throws IOException {
    List<Path> before;
    do {
      before = snapshots();
      write(pod, 2);
    } while (!snapshots().equals(before));
  }

  private List<Path> snapshots() throws IOException {
    List<Path> files = new ArrayList<>();
    for (int pod : component.ordinals()) {
      files.addAll(
          VolumeFiles.list(
              component.member(pod).folder().resolve("data/version-2"), "snapshot[.].*"));
    }
    return files;
  }

  /** Counts writes that were acknowledged before the test began. */
  void expect(Set<String> keys) {
    acknowledged.addAll(keys);
  }

  void kill(Integer... pods) throws InterruptedException {
    component.kill(List.of(pods));
    journal.clear();
  }

  void start(Integer... pods) {
    Arrays.stream(pods).forEach(component::start);
  }

  void awaitServing(int pod) {
    await(() -> serves(pod));
  }

  void awaitServer(int pod) {
    await(() -> component.pod(pod).orElseThrow().hasServer());
  }

  /** Returns once a pod either waits in its step, or serves. */
  void awaitVerdict(int pod) {
    await(() -> said(pod).contains(" waits: ") || serves(pod));
  }

  /** Returns what a pod's step has said since the last kill. */
  String said(int pod) {
    return String.join(
        "\n", journal.stream().filter(line -> line.startsWith(component.host(pod))).toList());
  }

  /** Each pod must serve every acknowledged write, and none of another cluster's. */
  void assertWhole() {
    for (int pod : component.ordinals()) {
      Set<String> keys = new HashSet<>();
      await(
          () -> {
            keys.addAll(keysOf(pod));
            return true;
          });
      assertThat(acknowledged.stream().filter(keys::contains).count())
          .as("acknowledged writes at pod %d", pod)
          .isEqualTo(acknowledged.size());
      String domain = component.host(pod).replaceFirst("[^.]*", "");
      assertThat(keys).as("the keys of pod %d", pod).allMatch(key -> key.endsWith(domain));
    }
  }

  /** Returns the folders on a pod's volumes in which data was set aside or held back. */
  List<Path> moved(int pod) throws IOException {
    try (Stream<Path> files = Files.walk(component.member(pod).folder(), 2)) {
      return files.filter(file -> file.toString().matches(".*version-2\\.(aside|held).*")).toList();
    }
  }

  private boolean serves(int pod) {
    try {
      keysOf(pod);
      return true;
    } catch (Exception e) {
      return false;
    }
  }

  private Set<String> keysOf(int pod) throws Exception {
    try (Driver.Client client = driver.connect(component.member(pod))) {
      return client.keys();
    }
  }

  private void await(Callable<Boolean> condition) {
    try {
      Awaitility.await()
          .atMost(Duration.ofSeconds(Long.getLong("kbguard.patience", 180)))
          .pollInterval(Duration.ofMillis(200))
          .ignoreExceptions()
          .until(condition);
    } catch (ConditionTimeoutException e) {
      throw new AssertionError(String.join("\n", journal) + "\n" + component.logs(), e);
    }
  }
}

package io.kbguard.it.join;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.readiness.Readiness;
import io.kbguard.it.clients.EtcdPeer;
import io.kbguard.it.clients.Ledger;
import io.kbguard.it.clients.Peer;
import io.kbguard.it.clients.ZooKeeperPeer;
import io.kbguard.it.harness.Json;
import io.kbguard.it.harness.Patience;
import io.kbguard.it.join.Store.Type;
import io.kbguard.it.pods.PodRunner;
import java.io.File;
import java.net.http.HttpClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/** A Component of up to five pods, with a client that writes to all of them all the time. */
final class Ensemble {
  private static final int LARGEST = 5;

  private final PodRunner runner;
  private final Component component;
  private final Function<String, Peer> connect;
  private final Ledger ledger;

  Ensemble(Stage stage, JsonNode definition, boolean tls) {
    String engine = definition.at("/spec/serviceKind").asString();
    Workload workload = new Workload(stage.store(), "demo", engine, definition, tls);
    runner = stage.runner();
    connect = engine.equals("etcd") ? etcd(workload) : ZooKeeperPeer::new;
    component = stage.own(new Component(workload, runner));
    ledger = stage.own(new Ledger(IntStream.range(0, LARGEST).mapToObj(this::peer).toList()));
    stage.report(() -> "The controllers' last failure: " + component.lastFailure());
  }

  private static Function<String, Peer> etcd(Workload workload) {
    HttpClient.Builder builder =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(Duration.ofSeconds(workload.tls() ? 3 : 1));
    if (workload.tls()) {
      Certificates certificates = Certificates.issue(workload.domain());
      workload
          .store()
          .create(
              Type.SECRET,
              workload
                  .object(workload.name() + "-tls-certs")
                  .set("stringData", Json.tree(certificates.files())));
      builder.sslContext(certificates.client());
    }
    HttpClient http = builder.build();
    return address ->
        new EtcdPeer(http, (workload.tls() ? "https://" : "http://") + address + ":2379");
  }

  Component component() {
    return component;
  }

  Ledger ledger() {
    return ledger;
  }

  String pod(int ordinal) {
    return component.workload().pod(ordinal);
  }

  Peer peer(int ordinal) {
    return connect.apply(runner.address(pod(ordinal)));
  }

  /** The log of the server's container. */
  String log(int ordinal) {
    return runner.log(pod(ordinal), component.workload().component());
  }

  /** The log of the join step, once the current pod has been started. */
  String stepLog(int ordinal) {
    boolean started =
        component.pod(ordinal).filter(pod -> pod.getStatus().getPodIP() != null).isPresent();
    return started ? runner.log(pod(ordinal), "kbguard-join") : "";
  }

  boolean isReady(int ordinal) {
    return component.pod(ordinal).filter(Readiness::isPodReady).isPresent();
  }

  /** Whether a pod's volumes have a file that only a member, or a founder, would have. */
  boolean hasMemberFiles(int ordinal) {
    return component.workload().claims(ordinal).stream()
        .map(runner::volume)
        .map(Path::toFile)
        .anyMatch(Ensemble::hasMemberFiles);
  }

  private static boolean hasMemberFiles(File file) {
    File[] children = file.listFiles();
    return children == null
        ? file.getName().matches(".*[.]wal|(snapshot|log)[.].*|initialize")
        : Arrays.stream(children).anyMatch(Ensemble::hasMemberFiles);
  }

  void hold(int... ordinals) {
    IntStream.of(ordinals).mapToObj(this::pod).forEach(runner::hold);
  }

  void unhold(int... ordinals) {
    IntStream.of(ordinals).mapToObj(this::pod).forEach(runner::unhold);
  }

  /**
   * Waits until every pod takes writes and lists exactly the pods as voters. Then each must hold
   * every write that was ever acknowledged, and all writes must belong to one history.
   */
  void assertWhole(String after) {
    Patience.until(after + ": memberJoin", component::hasJoined);
    Map<String, String> voters =
        IntStream.range(0, component.replicas())
            .boxed()
            .collect(Collectors.toMap(component.workload()::fqdn, i -> "voter"));
    for (int ordinal = 0; ordinal < voters.size(); ordinal++) {
      String what = after + ": pod " + ordinal;
      try (Peer peer = peer(ordinal)) {
        Patience.untilAsserted(what, () -> assertThat(peer.members()).isEqualTo(voters));
        ledger.assertHoldsEveryWrite(what, ordinal, peer);
      }
    }
    ledger.assertOneHistory();
    LoggerFactory.getLogger(Ensemble.class)
        .info("{}: {} pods hold {} writes", after, voters.size(), ledger.acknowledged().size());
  }
}

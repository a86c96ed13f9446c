package io.kbguard.it.guard;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.KbguardServer;
import io.kbguard.it.harness.Scratch;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** What a running server answers when it cannot judge. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class OutageCases {
  private final ApiServer api;
  private final KbguardServer usual;
  private final Etcds voters = new Etcds(0, 1, 2);
  private Component db;

  OutageCases(ApiServer api, KbguardServer usual) {
    this.api = api;
    this.usual = usual;
  }

  @BeforeEach
  void deployHealthy() {
    voters.heal();
    db = new Component(Namespace.create(api), "db", Definition.of(voters), voters.subnet, 3);
  }

  @AfterAll
  void stop() {
    voters.close();
  }

  private static void assertRetry(Call call) {
    Call.Reply reply = call.isDenied("not-checked", "retry");
    assertThat(reply.status()).isEqualTo(429);
    assertThat(reply.message()).doesNotContain("system:serviceaccount", "https://");
  }

  @Test
  void noMemberGoesWhileTheLeaseCannotBeWrittenButARepairDoes() {
    try (Refusal refusal = Refusal.of(db.namespace, "coordination.k8s.io", "leases", "true")) {
      refusal.await(db.namespace.create(Namespace.LEASES, "Lease", "metadata: {name: any}"));

      assertRetry(db.evict(0).real());
      assertRetry(db.edit(Map.of("replicas", 2)).real());
      db.evict(voters.loseOne()).real().isAllowed();
    }
  }

  @Test
  void noMemberGoesWhileTheServerShedsLoadButOtherPodsDo() {
    db.namespace.runPod("web-0", "labels: {}", "{name: web, image: web}", "127.0.0.1");
    String member = db.pod(0);
    db.evict(0).isAllowed();

    try (Overload load = new Overload(usual, db.namespace.name(), member)) {
      assertThat(shedEviction(member).status()).isEqualTo(429);
      assertThat(shedEviction("web-0").status()).isEqualTo(201);
    }

    db.evict(0).isAllowed();
  }

  /** Repeats an eviction until it is shed. Its annotation keeps it from counting as tiny. */
  private Call.Reply shedEviction(String pod) {
    String eviction =
        "{apiVersion: policy/v1, kind: Eviction, metadata: {name: %s, annotations: {a: %s}}}"
            .formatted(pod, "a".repeat(2_000));
    Call call = db.namespace.call("POST", "v1", "pods/" + pod + "/eviction", eviction);
    return Call.patiently()
        .until(call::send, reply -> reply.toString().contains("the server is overloaded"));
  }

  @Test
  void noMemberGoesWhileTheApiServerCannotBeReadButRepairsAndOtherPodsDo() throws IOException {
    db.namespace.runPod("web-0", "labels: {}", "{name: web, image: web}", "127.0.0.1");
    db.setReady(2, false);
    String detour = Subnet.next().address(0);
    Path kubeconfig =
        Scratch.write(
            Scratch.folder("detour").resolve("kubeconfig"),
            Scratch.read(api.kubeconfig())
                .replace("127.0.0.1", detour)
                .replaceFirst(
                    "certificate-authority-data: \"[^\"]*\"", "insecure-skip-tls-verify: true"));
    usual.unregister();
    Valve valve = new Valve();
    valve.forward(detour, "127.0.0.1", URI.create(api.url()).getPort());
    try (valve;
        KbguardServer cutOff = KbguardServer.startAs(api, kubeconfig, "--audit-every=0s")) {
      cutOff.guarding();
      db.evict(0).isAllowed();
      valve.close();

      Stream.of(
              db.evict(0),
              db.replace(0),
              db.restart().call(),
              db.edit(Map.of("replicas", 2)),
              db.patchWorkload("spec: {replicas: 1}"))
          .forEach(OutageCases::assertRetry);

      String eviction = "{apiVersion: policy/v1, kind: Eviction, metadata: {name: web-0}}";
      Stream.of(
              db.namespace.call("POST", "v1", "pods/web-0/eviction", eviction),
              db.evict(2),
              db.upgrade().call(),
              db.edit(Map.of("stop", true)))
          .forEach(call -> call.isAllowed("could not check"));
      db.ops("Stop", "stop", "").isAllowed();
    } finally {
      usual.guarding();
    }
  }
}

package io.kbguard.it.guard;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.Result;
import java.util.List;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** What {@code check} and {@code audit} say of a real etcd, whose list names no pod. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ReportCases {
  private final ApiServer api;
  private final Etcds voters = new Etcds(0, 1, 2).namedUnlikeTheirPods();
  private Component db;

  ReportCases(ApiServer api) {
    this.api = api;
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

  @Test
  void memberIsNotBlamedForItsPortForward() throws SSLException {
    try (PortForwarder kubelet = new PortForwarder()) {
      kubelet.serve(db.namespace, db.pod(0), voters.subnet.address(0));
      kubelet.serve(db.namespace, db.pod(1), voters.subnet.address(1));

      Result check = db.run("check", "demo", "--dial=forward", "--probe-timeout=30s");
      assertThat(check.out())
          .containsPattern("demo-db-2 .*voter .*could not ask.*port forward failed");
      assertThat(check.exit()).as(check.toString()).isEqualTo(2);
      Result audit = db.run("audit", "--dial=forward", "--grace=0", "--probe-timeout=30s");
      assertThat(audit.out())
          .contains("could not ask demo-db-2", "port forward")
          .doesNotContain("orphan", "degraded");
      assertThat(audit.exit()).as(audit.toString()).isEqualTo(2);

      kubelet.serve(db.namespace, db.pod(2), voters.subnet.address(2));
      db.run("check", "demo", "--dial=forward", "--wait=2m").orFail();
      int dead = voters.loseOne();
      assertThat(db.run("audit", "--dial=forward", "--grace=0", "--probe-timeout=30s").out())
          .contains("error [degraded]", db.pod(dead))
          .doesNotContain("could not ask", "orphan");
    }
  }

  @Test
  void checkAndTheGuardAgreeOnAPodThatIsTerminating() {
    db.patchPod(2, "metadata: {finalizers: [kbguard.io/test]}").run();
    db.deletePod(2);

    db.evict(0).isDenied("busy", db.pod(2));
    Call.patiently()
        .untilAsserted(
            () -> {
              Result check = db.run("check", "demo", "--dial=direct");
              assertThat(check.out())
                  .containsPattern("demo-db-2 .*stopping")
                  .contains("no more failures");
              assertThat(check.exit()).isEqualTo(1);
            });
  }

  @Test
  void youngEnsembleThatHasServedAndLostItsQuorumIsAnErrorAtOnce() {
    for (int ordinal : List.of(1, 2)) {
      voters.node(ordinal).kill();
      db.setReady(ordinal, false);
    }

    Result audit = db.run("audit", "--dial=direct");

    assertThat(audit.out()).contains("error [no-quorum]");
    assertThat(audit.exit()).as(audit.toString()).isEqualTo(1);
  }
}

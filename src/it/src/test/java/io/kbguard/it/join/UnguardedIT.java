package io.kbguard.it.join;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.harness.Patience;
import io.kbguard.it.pods.Images;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class UnguardedIT {
  @RegisterExtension final Stage stage = new Stage(Images::byName);

  @Test
  void fourthZooKeeperServerExitsAndMemberJoinWaitsForIt() {
    Ensemble ensemble = threeScaledToFour("zookeeper");
    Patience.until("the error", () -> ensemble.log(3).contains("My id 3 not in the peer list"));
    Patience.throughout("no join", () -> assertThat(ensemble.component().hasJoined()).isFalse());
    Patience.until(
        "the reason",
        () -> ensemble.component().lastFailure().equals("memberJoin waits for RuntimeReady"));
  }

  @Test
  void fourthEtcdPodFoundsAnotherCluster() {
    Ensemble ensemble = threeScaledToFour("etcd");
    Patience.until("the error", () -> ensemble.log(3).contains("cluster ID mismatch"));
    Patience.until("memberJoin", ensemble.component()::hasJoined);
    Patience.throughout(
        "no service", () -> assertThat(ensemble.ledger().writesThrough(3)).isZero());
  }

  private Ensemble threeScaledToFour(String addon) {
    Ensemble ensemble = new Ensemble(stage, stage.install(addon, false, spec -> {}), false);
    ensemble.component().create(3);
    ensemble.assertWhole("first start");
    ensemble.component().scaleOut(4);
    return ensemble;
  }
}

package io.kbguard.it.admission;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.KbguardServer;
import io.kbguard.it.harness.Tools;
import org.junit.jupiter.api.Test;

class ValidationIT {
  @Test
  void deadlockedChartIsRefused() {
    ApiServer api = ApiServer.shared();
    try (KbguardServer server = KbguardServer.start(api).validating()) {
      assertThat(api.helm("install", "zk", Tools.ROOT.resolve("examples/deadlocked")).failure())
          .contains("[join-deadlock]");
      assertThat(server.log()).contains("denied");
    }
  }
}

package io.kbguard.it.guard;

import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.KbguardServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;

/**
 * The guards, through a real API server and against real engines. No kubelet runs: a test starts
 * the processes, and writes the status of the pods that stand for them.
 */
class GuardIT {
  private static ApiServer api;
  private static KbguardServer server;

  @BeforeAll
  static void start() {
    api = GuardedApiServer.start();
    UpdateCases.storeParameters(api);
    server = startServer(api).guarding();
  }

  /** An audit would write Leases and Events of its own. */
  static KbguardServer startServer(ApiServer api) {
    return KbguardServer.start(
        api, "--audit-every=0s", "--guards-in=" + UpdateCases.LENIENT + "=warn");
  }

  @AfterAll
  static void stop() {
    server.stop();
    api.close();
  }

  @Nested
  class OnEtcd extends EtcdCases {
    OnEtcd() {
      super(GuardIT.api);
    }
  }

  @Nested
  class OnZooKeeper extends ZooKeeperCases {
    OnZooKeeper() {
      super(GuardIT.api);
    }
  }

  @Nested
  class OnHdfs extends HdfsCases {
    OnHdfs() {
      super(GuardIT.api);
    }
  }

  @Nested
  class OnUnprobed extends UnprobedCases {
    OnUnprobed() {
      super(GuardIT.api);
    }
  }

  @Nested
  class OnOverrides extends OverrideCases {
    OnOverrides() {
      super(GuardIT.api, server);
    }
  }

  @Nested
  class OnReports extends ReportCases {
    OnReports() {
      super(GuardIT.api);
    }
  }

  @Nested
  class OnDrains extends DrainCases {
    OnDrains() {
      super(GuardIT.api);
    }
  }

  @Nested
  class OnOutages extends OutageCases {
    OnOutages() {
      super(GuardIT.api, server);
    }
  }

  @Nested
  class OnUpdates extends UpdateCases {
    OnUpdates() {
      super(GuardIT.api);
    }
  }

  @Nested
  class OnAnyEngine extends AdmissionCases {
    OnAnyEngine() {
      super(GuardIT.api);
    }
  }
}

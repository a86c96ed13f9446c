package io.kbguard.it.fault;

import org.junit.jupiter.api.Test;

class EtcdFaultIT {
  @Test
  void noHistoryLosesAWriteOrLeavesTheClusterBroken() {
    Histories.assertAllPass(EtcdDriver.class);
  }
}

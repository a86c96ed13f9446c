package io.kbguard.it.fault;

import org.junit.jupiter.api.Test;

class ZooKeeperFaultIT {
  @Test
  void losesNoWriteAndBecomesWholeAfterRandomFaults() {
    Histories.assertAllPass(ZooKeeperDriver.class);
  }
}

package io.kbguard.it.crash;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.harness.Tools;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/**
 * The volumes of a cluster that kbguard 0.1.0 founded with one member and grew to three, as root.
 * The third was then wiped, and its step killed between removing its entry and adding it again.
 */
class EarlierEtcdVolumesIT {
  private static final Path ARCHIVE =
      Tools.ROOT.resolve("src/it/src/test/resources/io/kbguard/it/crash/etcd-volumes-0.1.0.tar.gz");

  @Test
  void theyStartWithTheirDataAndAreNoLongerOpenToAll() {
    // The members' logs hold these addresses.
    try (EtcdPods db = new EtcdPods("127.12.200.", 12379, 12380)) {
      for (EtcdPod pod : db.all()) {
        pod.shell("tar -xpzf " + ARCHIVE + " --strip-components=1 " + pod.name + "; chown 1001 .");
        assertThat(pod.shell("find . -perm -002")).contains("kbguard");
      }

      db.all().forEach(EtcdPod::beginStep);

      assertThat(db.pod(0).finishStep()).contains("starts as it is");
      assertThat(db.pod(1).finishStep()).contains("starts as it is");
      assertThat(db.pod(2).finishStep()).contains("starts as a voter");
      db.assertWhole();
      for (EtcdPod pod : db.all()) {
        assertThat(pod.shell("find . -perm -002")).isEmpty();
        assertThat(pod.setAside()).isEmpty();
      }
    }
  }
}

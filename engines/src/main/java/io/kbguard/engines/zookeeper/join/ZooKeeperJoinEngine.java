package io.kbguard.engines.zookeeper.join;

import io.kbguard.ensemble.join.JoinEngine;
import io.kbguard.ensemble.join.JoinException;
import io.kbguard.ensemble.join.JoinRequest;
import io.kbguard.ensemble.join.JoinStep;
import io.kbguard.ensemble.join.VolumeFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** {@code kbguard join --engine=zookeeper}. */
public final class ZooKeeperJoinEngine implements JoinEngine {
  @Override
  public String id() {
    return "zookeeper";
  }

  @Override
  public JoinStep step(JoinRequest request) throws JoinException, IOException {
    Path home = request.home();
    // An earlier step may have left these open to all, and this one need not rewrite them.
    for (Path path :
        List.of(home, home.resolveSibling("myid"), home.resolveSibling("initialize"))) {
      VolumeFiles.restrict(path, true);
    }
    return new ZooKeeperJoin(request.pod(), request.config(), home, request.progress());
  }
}

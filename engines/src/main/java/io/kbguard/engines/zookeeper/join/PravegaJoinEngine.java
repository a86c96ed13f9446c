package io.kbguard.engines.zookeeper.join;

import static java.util.Objects.requireNonNull;

import io.kbguard.ensemble.join.JoinEngine;
import io.kbguard.ensemble.join.JoinRequest;
import io.kbguard.ensemble.join.JoinStep;
import io.kbguard.ensemble.join.VolumeFiles;
import java.io.IOException;
import java.nio.file.Path;

/** {@code kbguard join --engine=pravega}, whose {@code --home} is the whole data volume. */
public final class PravegaJoinEngine implements JoinEngine {
  @Override
  public String id() {
    return "pravega";
  }

  @Override
  public Path ownFolder(Path home) {
    return home.resolve("kbguard");
  }

  @Override
  public JoinStep step(JoinRequest request) throws IOException {
    Path data = request.home();
    // An earlier step may have left these open to all, and this one need not rewrite them.
    VolumeFiles.restrict(data.resolve("conf/zoo.cfg"), true);
    for (Path list : VolumeFiles.list(data, "zoo\\.cfg\\.dynamic.*")) {
      VolumeFiles.restrict(list, true);
    }
    Path conf = requireNonNull(request.config().toAbsolutePath().getParent());
    return new PravegaJoin(
        request.podName(), conf, data, MemberClaims.from(request), request.progress());
  }
}

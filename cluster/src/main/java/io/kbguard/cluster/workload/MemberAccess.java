package io.kbguard.cluster.workload;

import io.kbguard.ensemble.probe.Login;
import io.kbguard.ensemble.probe.Tls;
import java.io.IOException;
import java.util.Optional;

/**
 * How to reach the members of one workload.
 *
 * @param port the client port
 * @param tls the settings for that port, if it has TLS
 * @param peerTls the same for the port on which the members reach each other
 */
public record MemberAccess(
    int port, Optional<Tls> tls, Optional<Tls> peerTls, Optional<Login> login) {

  /** Finds it from what the API server has now. */
  public interface AccessReader {
    MemberAccess read(Workload workload) throws IOException;
  }
}

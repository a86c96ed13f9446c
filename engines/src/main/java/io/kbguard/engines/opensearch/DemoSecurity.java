package io.kbguard.engines.opensearch;

import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.Login;
import io.kbguard.ensemble.probe.Tls;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.security.GeneralSecurityException;
import java.util.Optional;
import javax.net.ssl.SSLContext;

/**
 * The way into OpenSearch's image as it comes, with TLS that KubeBlocks knows nothing of. Its keys
 * and its account are public, so its certificate proves nothing, and no real password is sent.
 */
final class DemoSecurity {
  private DemoSecurity() {}

  /** Returns nothing for a node whose Component has TLS of its own. */
  static Optional<Endpoint> of(Endpoint node) {
    if (node.tls().isPresent()) {
      return Optional.empty();
    }
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, InsecureTrustManagerFactory.INSTANCE.getTrustManagers(), null);
      return Optional.of(
          node.with(
              Optional.of(new Tls(context, Optional.empty(), "")),
              Optional.of(new Login("admin", "admin"))));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}

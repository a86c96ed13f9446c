package io.kbguard.engines.zookeeper.client;

import static java.util.Objects.requireNonNull;

import io.kbguard.ensemble.probe.Tls;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.apache.zookeeper.client.ZKClientConfig;

/**
 * Gives a ZooKeeper client its TLS context from memory, so that no key is written to a file. The
 * client takes only the name of a class that supplies one. It looks that name up and calls the
 * class on one thread, so the context is handed over there.
 */
final class InMemoryTlsConfig extends ZKClientConfig {
  private static final String SUPPLIER = "zookeeper.ssl.context.supplier.class";
  private static final ThreadLocal<SSLContext> HANDED_OVER = new ThreadLocal<>();

  /** Public only because the client creates it by reflection. */
  public static final class ContextSupplier implements Supplier<SSLContext> {
    @Override
    public SSLContext get() {
      SSLContext context = requireNonNull(HANDED_OVER.get());
      HANDED_OVER.remove();
      return context;
    }
  }

  private final SSLContext context;

  InMemoryTlsConfig(Tls tls) {
    context = tls.context();
    ZooKeeperSession.TLS.forEach(this::setProperty);
    // The client would expect the pod's address in the certificate. It still checks the CA, and a
    // four-letter word to the same address has checked the name.
    setProperty("zookeeper.ssl.hostnameVerification", "false");
  }

  @Override
  public String getProperty(String key) {
    if (!key.equals(SUPPLIER)) {
      return super.getProperty(key);
    }
    HANDED_OVER.set(context);
    return ContextSupplier.class.getName();
  }
}

package io.kbguard.engines.etcd.client;

import java.io.IOException;

/** The cluster works, but does not let this client make that call. */
public final class NotAllowedException extends IOException {
  private static final long serialVersionUID = 1L;

  NotAllowedException(String message) {
    super(message);
  }
}

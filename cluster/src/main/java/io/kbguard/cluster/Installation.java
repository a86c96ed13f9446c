package io.kbguard.cluster;

import io.kbguard.rules.Printable;

/**
 * Where the chart has put kbguard. Its Service, its Lease and its two webhook configurations all
 * have this name.
 */
public record Installation(String namespace, String name) {
  private static final String LABEL = "[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?";

  /** Reads {@code NAMESPACE/NAME}. */
  public static Installation parse(String text) {
    if (!text.matches(LABEL + "/" + LABEL)) {
      throw new IllegalArgumentException("'" + Printable.line(text) + "' is not NAMESPACE/NAME");
    }
    return new Installation(text.split("/")[0], text.split("/")[1]);
  }

  /** Returns the name for which the API server checks a webhook's certificate. */
  public String host() {
    return name + "." + namespace + ".svc";
  }

  /** Returns the name of the Secret in which the replicas share their certificates. */
  public String secret() {
    return name + "-certificates";
  }
}

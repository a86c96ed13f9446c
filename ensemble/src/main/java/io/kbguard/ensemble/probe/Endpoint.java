package io.kbguard.ensemble.probe;

/**
 * One process that a probe may dial.
 *
 * @param name what the user calls it: a pod's name, or an address as it was typed
 * @param host where to dial it; empty if it does not run
 * @param ownHost the address by which its peers know it. Behind a port forward, that is another
 */
public record Endpoint(String name, String host, int port, String ownHost) {
  /** Makes one that is dialled at its own address. */
  public Endpoint(String name, String host, int port) {
    this(name, host, port, host);
  }

  /** Whether only this one port of the process can be reached at {@link #host}. */
  public boolean isForwarded() {
    return !host.equals(ownHost);
  }

  /** Whether a host in an engine's member list stands for this process. */
  public boolean isListedAs(String listedHost) {
    return listedHost.equals(ownHost)
        || listedHost.equals(name)
        || listedHost.startsWith(name + ".");
  }
}

package io.kbguard.ensemble.probe;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * One process that a probe may dial, and the credentials that may be sent to it alone.
 *
 * @param name what the user calls it: a pod's name, or an address as it was typed
 * @param host where to dial it; empty if it does not run
 * @param ownHost the address by which its peers know it. Behind a port forward, that is another
 */
public record Endpoint(
    String name, String host, int port, String ownHost, Optional<Tls> tls, Optional<Login> login) {
  /** Makes one that is dialled at its own address, with no credentials. */
  public Endpoint(String name, String host, int port) {
    this(name, host, port, host, Optional.empty(), Optional.empty());
  }

  public static Set<String> names(List<Endpoint> endpoints) {
    return endpoints.stream().map(Endpoint::name).collect(Collectors.toSet());
  }

  /** Returns the same process, to be dialled at the near end of a port forward. */
  public Endpoint forwardedFrom(String localHost, int localPort) {
    return new Endpoint(name, localHost, localPort, ownHost, tls, login);
  }

  public Endpoint with(Optional<Tls> newTls, Optional<Login> newLogin) {
    return new Endpoint(name, host, port, ownHost, newTls, newLogin);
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

package io.kbguard.ensemble.safety;

/**
 * One process that a probe may dial.
 *
 * @param name what the user calls it: a pod's name, or an address as it was typed
 */
public record Endpoint(String name, String host, int port) {
  /** Whether a host in an engine's member list stands for this process. */
  public boolean isListedAs(String listedHost) {
    return listedHost.equals(host) || listedHost.equals(name) || listedHost.startsWith(name + ".");
  }
}

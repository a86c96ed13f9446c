package io.kbguard.it.pods;

import io.kbguard.it.harness.Result;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;

/**
 * A bridge with a /24 of its own, and a network namespace on it for each pod. Pods have no default
 * route, so they reach only each other and the bridge's own address.
 */
final class Network implements AutoCloseable {
  private final int number;
  private final Path hostsFolder;
  private final Map<String, Integer> addresses = new HashMap<>();
  private final Map<String, String> names = new TreeMap<>();
  private final Set<String> namespaces = new HashSet<>();
  private int serial;

  /** One pod's place on the bridge. */
  record Port(String namespace, String address) {
    Path file() {
      return Path.of("/run/netns", namespace);
    }
  }

  Network(Path hostsFolder) {
    this.hostsFolder = Host.folder(hostsFolder, 0755);
    this.number = claimBridge();
    try {
      must("addr add %s/24 dev %s", gateway(), bridge());
      must("link set %s address %s up", bridge(), hardwareAddress(1));
    } catch (RuntimeException e) {
      close();
      throw e;
    }
    writeHosts();
  }

  /**
   * The kernel gives a link's name to one caller only, which makes the name a lock on its subnet.
   */
  private static int claimBridge() {
    int first = new Random().nextInt(256);
    String refusal = "";
    for (int i = 0; i < 256; i++) {
      int candidate = (first + i) % 256;
      if (ip("route show root 10.213.%d.0/24", candidate).out().isBlank()) {
        Result made = ip("link add kbg%d type bridge", candidate);
        if (made.succeeded()) {
          return candidate;
        }
        refusal = made.err();
      }
    }
    throw new IllegalStateException("Cannot make a bridge. Pods need Linux and root. " + refusal);
  }

  String gateway() {
    return "10.213." + number + ".1";
  }

  Path hostsFolder() {
    return hostsFolder;
  }

  /** A pod's name keeps its address for as long as the network lasts. */
  synchronized String address(String pod) {
    return "10.213." + number + "." + addresses.computeIfAbsent(pod, p -> addresses.size() + 2);
  }

  synchronized Port attach(String pod) {
    Port port = new Port(bridge() + "p" + serial++, address(pod));
    String namespace = port.namespace();
    ip("netns delete %s", namespace); // A run that was killed may have left it.
    must("netns add %s", namespace);
    namespaces.add(namespace);
    must(
        "link add %1$s type veth peer name eth0 address %2$s netns %1$s",
        namespace, hardwareAddress(addresses.get(pod)));
    must("link set %s master %s up", namespace, bridge());
    must("-n %s addr add %s/24 dev eth0", namespace, port.address());
    must("-n %s link set eth0 up", namespace);
    must("-n %s link set lo up", namespace);
    return port;
  }

  synchronized void detach(Port port) {
    remove(port.namespace());
    namespaces.remove(port.namespace());
  }

  /** Sets a line of the hosts file that all pods share. No names remove it. */
  synchronized void resolve(String key, String address, List<String> hostNames) {
    if (hostNames.isEmpty()) {
      names.remove(key);
    } else {
      names.put(key, address + " " + String.join(" ", hostNames) + "\n");
    }
    writeHosts();
  }

  private void writeHosts() {
    Host.write(
        hostsFolder.resolve("hosts"),
        "127.0.0.1 localhost\n" + String.join("", names.values()),
        0644);
  }

  @Override
  public synchronized void close() {
    namespaces.forEach(Network::remove);
    namespaces.clear();
    ip("link delete %s", bridge());
  }

  private static void remove(String namespace) {
    ip("link delete %s", namespace);
    ip("netns delete %s", namespace);
  }

  private String bridge() {
    return "kbg" + number;
  }

  /** Follows from the IP address, so that a pod's peers never hold a stale ARP entry for it. */
  private String hardwareAddress(int host) {
    return "02:00:0a:d5:%02x:%02x".formatted(number, host);
  }

  private static void must(String format, Object... values) {
    Result result = ip(format, values);
    if (!result.succeeded()) {
      throw new IllegalStateException("ip " + format.formatted(values) + ": " + result.err());
    }
  }

  private static Result ip(String format, Object... values) {
    List<String> command = new ArrayList<>(List.of(Host.tool("ip").toString()));
    command.addAll(List.of(format.formatted(values).split(" ")));
    return Host.run(new ProcessBuilder(command), "", Duration.ofSeconds(60));
  }
}

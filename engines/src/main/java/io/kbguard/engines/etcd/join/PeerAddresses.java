package io.kbguard.engines.etcd.join;

import io.kbguard.engines.etcd.client.MemberList;
import io.kbguard.ensemble.join.JoinException;
import io.kbguard.ensemble.join.JoiningPod;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * How an etcd addon addresses its members: by the pods' DNS names, or by a Service for each pod.
 *
 * @param variable the name of the variable that lists the DNS names
 * @param services the entries of {@code PEER_ENDPOINT}: a Service's name, or {@code name:address}
 * @param scheme that of peer URLs
 */
public record PeerAddresses(
    JoiningPod pod, String variable, List<String> services, String scheme, int port) {
  /** The variable through which per-pod Services override the DNS names. */
  public static final String SERVICES_VARIABLE = "PEER_ENDPOINT";

  /** Returns the host in the peer URL of the pod with a given DNS name. */
  String hostOf(String dnsName) {
    Pattern name = Pattern.compile(Pattern.quote(JoiningPod.nameIn(dnsName)) + "(?![0-9])");
    return services.stream()
        .filter(entry -> name.matcher(entry).find())
        .findFirst()
        .map(PeerAddresses::address)
        .orElse(dnsName);
  }

  /**
   * Whether a pod's peer URL names its Service without a namespace. The members of a namesake in
   * another namespace then have the very same URLs and IDs.
   */
  boolean hasShortUrl(String dnsName) {
    return !hostOf(dnsName).contains(".");
  }

  String ownHost() {
    return hostOf(pod.host());
  }

  /** Returns the DNS names of the Component's other pods. */
  List<String> others() {
    return pod.peers().stream().filter(host -> !host.equals(pod.host())).distinct().toList();
  }

  /** Returns the DNS name of the other pod that a member's peer URL leads to, if there is one. */
  Optional<String> podOf(MemberList.Member member) {
    return others().stream()
        .filter(member.host()::equals)
        .findFirst()
        .or(() -> others().stream().filter(each -> hostOf(each).equals(member.host())).findFirst());
  }

  /** Whether a member's peer URL leads to any pod of the Component. */
  boolean isOfComponent(MemberList.Member member) {
    return member.host().equals(ownHost()) || podOf(member).isPresent();
  }

  /** Returns this pod's peer URL, in the scheme that the others use. */
  String ownUrl(MemberList cluster) {
    String used =
        cluster.members().stream()
            .map(member -> member.peerUrl().replaceFirst("://.*", ""))
            .findFirst()
            .orElse(scheme);
    return used + "://" + ownHost() + ":" + port;
  }

  /** Returns shell assignments that make the start script list exactly these hosts. */
  String overrides(List<String> hosts) throws JoinException {
    for (String host : hosts) {
      if (!host.matches("[A-Za-z0-9._-]+")) {
        throw new JoinException(
            "a member's address is not a host name or an IPv4 address, so the addon's start script"
                + " cannot list it");
      }
    }
    if (ownHost().equals(pod.host())) {
      return export(variable, String.join(",", hosts)) + export(SERVICES_VARIABLE, "");
    }
    return export(
            SERVICES_VARIABLE,
            hosts.stream().map(this::serviceEntry).collect(Collectors.joining(",")))
        + export("COMPONENT_REPLICAS", String.valueOf(hosts.size()));
  }

  private String serviceEntry(String host) {
    return services.stream().filter(entry -> address(entry).equals(host)).findFirst().orElse(host);
  }

  private static String address(String entry) {
    return entry.substring(entry.indexOf(':') + 1);
  }

  private static String export(String name, String value) {
    return "export " + name + "='" + value.replace("'", "'\\''") + "'\n";
  }
}

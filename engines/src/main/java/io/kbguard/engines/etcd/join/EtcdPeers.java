package io.kbguard.engines.etcd.join;

import com.google.common.collect.Maps;
import io.kbguard.engines.etcd.client.EtcdClient;
import io.kbguard.engines.etcd.client.LiveCluster;
import io.kbguard.engines.etcd.client.MemberList;
import io.kbguard.engines.etcd.client.NotAllowedException;
import io.kbguard.engines.etcd.client.RaftStatus;
import io.kbguard.ensemble.join.JoiningPod;
import io.kbguard.ensemble.probe.HostReplies;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.NoRouteToHostException;
import java.net.SocketException;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/**
 * Asks the Component's other pods. Names go stale and addresses are reused, so an answer counts
 * only for the pod that the member's own peer URL names, and not at all if that names none.
 */
final class EtcdPeers {
  private final PeerAddresses addresses;
  private final EtcdClient client;
  private final Map<String, Instant> presentSince = new ConcurrentHashMap<>();

  EtcdPeers(PeerAddresses addresses, EtcdClient client) {
    this.addresses = addresses;
    this.client = client;
  }

  EtcdPeerView ask() throws IOException, InterruptedException {
    Map<String, MemberList> lists = new ConcurrentHashMap<>();
    HostReplies<MemberList> replies =
        HostReplies.of(addresses.others(), client.port(), host -> askBothPorts(host, lists));
    Map<String, MemberList> voters = new LinkedHashMap<>();
    replies.answers().forEach(answer -> voters.put(podBehind(answer).orElseThrow(), answer));
    Map<String, MemberList> all = new HashMap<>(lists);
    all.putAll(voters);
    List<String> served = addresses.pod().served();
    return new EtcdPeerView(
        addresses,
        addresses.pod().chosen(),
        LiveCluster.among(voters),
        all,
        Map.copyOf(
            Maps.filterKeys(presentSince, host -> !served.contains(JoiningPod.nameIn(host)))),
        replies.silence());
  }

  /** Returns the Raft state of those of a cluster's voters that show it. */
  List<RaftStatus> raftStatus(LiveCluster cluster) {
    return cluster.voters().values().stream()
        .flatMap(voter -> client.raftStatus(voter).stream())
        .toList();
  }

  private MemberList askBothPorts(String host, Map<String, MemberList> lists)
      throws IOException, InterruptedException {
    if (addresses.hasShortUrl(host) && leadsToAnotherNamespace(host)) {
      presentSince.remove(host);
      throw new IOException("its address now belongs to a pod of another namespace");
    }
    FutureTask<Optional<MemberList>> peerPortList = new FutureTask<>(() -> peerPortList(host));
    Thread thread = new Thread(peerPortList, "kbguard-peer-port");
    thread.setDaemon(true);
    thread.start();
    try {
      return proven(client.withoutLogin().liveList(host));
    } catch (NotAllowedException e) {
      // The password goes only to a cluster that lists this pod.
      if (resultOf(peerPortList).isEmpty()) {
        throw new IOException("it wants a login, and does not show that it is this pod", e);
      }
      return proven(client.liveList(host));
    } finally {
      resultOf(peerPortList).ifPresent(list -> lists.put(host, list));
    }
  }

  /** The cluster's DNS gives a pod's address a name that ends in NAMESPACE.svc and its domain. */
  private static boolean leadsToAnotherNamespace(String host) {
    InetSocketAddress address = new InetSocketAddress(host, 0);
    if (address.isUnresolved()) {
      return false;
    }
    String owner = address.getAddress().getCanonicalHostName();
    String namespace = host.replaceFirst("^[^.]+\\.[^.]+(\\.[^.]+).*", "$1.svc");
    return owner.matches(".*\\.svc(\\..*)?") && !owner.contains(namespace);
  }

  private MemberList proven(MemberList answer) throws IOException {
    if (podBehind(answer).isEmpty()) {
      throw new IOException(
          "what answers there is no other pod of this Component, but "
              + answer.self().map(MemberList.Member::peerUrl).orElse("an unlisted member"));
    }
    return answer;
  }

  private Optional<String> podBehind(MemberList answer) {
    return answer.self().flatMap(addresses::podOf);
  }

  private Optional<MemberList> peerPortList(String host) {
    Optional<MemberList> own = Optional.empty();
    boolean present;
    try {
      MemberList list = client.peerPortList(host, addresses.port());
      present = list.at(host).or(() -> list.at(addresses.hostOf(host))).isPresent();
      own = present ? Optional.of(list) : Optional.empty();
    } catch (IOException e) {
      // A pod refuses while its etcd does not run, and resets as that exits.
      present = e instanceof SocketException && !(e instanceof NoRouteToHostException);
    }
    if (present) {
      presentSince.putIfAbsent(host, Instant.now());
    } else {
      presentSince.remove(host);
    }
    return own;
  }

  private static Optional<MemberList> resultOf(FutureTask<Optional<MemberList>> peerPortList)
      throws IOException, InterruptedException {
    try {
      return peerPortList.get();
    } catch (ExecutionException e) {
      throw new IOException("its peer port could not be asked: " + e.getCause(), e);
    }
  }
}

package io.kbguard.ensemble.etcd;

import io.kbguard.ensemble.Survey;
import java.io.IOException;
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
final class Peers {
  private final PeerAddresses addresses;
  private final EtcdClient client;
  private final Map<String, Instant> presentSince = new ConcurrentHashMap<>();

  Peers(PeerAddresses addresses, EtcdClient client) {
    this.addresses = addresses;
    this.client = client;
  }

  Evidence ask() throws IOException, InterruptedException {
    Map<String, Membership> lists = new ConcurrentHashMap<>();
    Survey<Membership> survey =
        Survey.of(addresses.others(), client.port(), host -> askBothPorts(host, lists));
    Map<String, Membership> voices = new LinkedHashMap<>();
    survey.answers().forEach(answer -> voices.put(podBehind(answer).orElseThrow(), answer));
    Map<String, Membership> all = new HashMap<>(lists);
    all.putAll(voices);
    return new Evidence(
        addresses,
        addresses.pod().chosen(),
        LiveCluster.among(voices),
        all,
        Map.copyOf(presentSince),
        survey.silence());
  }

  /** Returns the Raft state of those of a cluster's voices that show it. */
  List<RaftStatus> raftStatus(LiveCluster cluster) {
    return cluster.voices().values().stream()
        .flatMap(voice -> client.raftStatus(voice).stream())
        .toList();
  }

  private Membership askBothPorts(String host, Map<String, Membership> lists)
      throws IOException, InterruptedException {
    FutureTask<Optional<Membership>> glance = new FutureTask<>(() -> glance(host));
    Thread thread = new Thread(glance, "kbguard-peer-port");
    thread.setDaemon(true);
    thread.start();
    try {
      return proven(client.withoutLogin().membership(host));
    } catch (EtcdClient.NotAllowedException e) {
      // The password goes only to a cluster that lists this pod.
      if (resultOf(glance).isEmpty()) {
        throw new IOException("it wants a login, and does not show that it is this pod", e);
      }
      return proven(client.membership(host));
    } finally {
      resultOf(glance).ifPresent(list -> lists.put(host, list));
    }
  }

  private Membership proven(Membership answer) throws IOException {
    if (podBehind(answer).isEmpty()) {
      throw new IOException(
          "what answers there is no other pod of this Component, but "
              + answer.self().map(Membership.Member::peerUrl).orElse("an unlisted member"));
    }
    return answer;
  }

  private Optional<String> podBehind(Membership answer) {
    return answer.self().flatMap(addresses::podOf);
  }

  private Optional<Membership> glance(String host) {
    Optional<Membership> own = Optional.empty();
    boolean present;
    try {
      Membership list = client.glance(host, addresses.port());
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

  private static Optional<Membership> resultOf(FutureTask<Optional<Membership>> glance)
      throws IOException, InterruptedException {
    try {
      return glance.get();
    } catch (ExecutionException e) {
      throw new IOException("its peer port could not be asked: " + e.getCause(), e);
    }
  }
}

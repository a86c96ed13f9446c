package io.kbguard.ensemble.etcd;

import io.kbguard.ensemble.Survey;
import io.kbguard.ensemble.probe.HttpReply;
import io.kbguard.ensemble.probe.Login;
import io.kbguard.ensemble.probe.ProbeHttp;
import io.kbguard.ensemble.probe.ProbeRun;
import io.kbguard.ensemble.probe.Tls;
import io.kbguard.ensemble.probe.UnusableReplyException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import tools.jackson.core.JacksonException;

/**
 * The membership calls of etcd 3.4 to 3.6. They go by gRPC, because 3.4 has no JSON gateway when it
 * starts from a config file. Each call dials the one host that it is given.
 */
public final class EtcdClient {
  private static final int TIMEOUT_MILLIS = 5_000;

  /** The cluster works, but does not let this client do that. */
  static final class NotAllowedException extends IOException {
    private static final long serialVersionUID = 1L;

    NotAllowedException(String message) {
      super(message);
    }
  }

  private final int port;
  private final Optional<Tls> tls;
  private final Optional<Tls> peerTls;
  private final Optional<Login> login;

  /** Makes a client for a cluster whose peer ports have TLS if its client ports do. */
  public EtcdClient(int port, Optional<Tls> tls, Optional<Login> login) {
    this(port, tls, tls, login);
  }

  public EtcdClient(int port, Optional<Tls> tls, Optional<Tls> peerTls, Optional<Login> login) {
    this.port = port;
    this.tls = tls;
    this.peerTls = peerTls;
    this.login = login;
  }

  int port() {
    return port;
  }

  EtcdClient withoutLogin() {
    return new EtcdClient(port, tls, peerTls, Optional.empty());
  }

  /** Returns the lists of those hosts that are voters of a cluster with quorum. */
  public Survey<Membership> survey(Collection<String> hosts) throws InterruptedException {
    return Survey.of(hosts, port, this::membership);
  }

  /** Returns the list on a peer port, which answers without quorum too. It may be stale. */
  public Membership glance(String host, int peerPort) throws IOException {
    try (ProbeRun run = new ProbeRun(Duration.ofMillis(TIMEOUT_MILLIS))) {
      HttpReply page =
          ProbeHttp.get(run, host, peerPort, peerTls, "/members", Connection.LONGEST_REPLY);
      return membership(host, Listing.of(page), 0, false);
    } catch (JacksonException | NumberFormatException e) {
      throw new UnusableReplyException("it does not answer as etcd does");
    }
  }

  /** Returns the Raft state of the member that gave a list, if it shows that. */
  Optional<RaftStatus> raftStatus(Membership cluster) {
    try (ProbeRun run = new ProbeRun(Duration.ofMillis(TIMEOUT_MILLIS))) {
      HttpReply page =
          ProbeHttp.get(run, cluster.source(), port, tls, "/debug/vars", Connection.LONGEST_REPLY);
      return Optional.of(RaftStatus.of(page))
          .filter(status -> status.id().equals(Long.toHexString(cluster.selfId())));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  public void remove(Membership cluster, Membership.Member member) throws IOException {
    change(cluster, "Cluster/MemberRemove", Proto.EMPTY.with(1, member.id()));
  }

  /** Promotes a learner. With authentication on, only the leader's {@code cluster} will do. */
  public void promote(Membership cluster, Membership.Member learner) throws IOException {
    change(cluster, "Cluster/MemberPromote", Proto.EMPTY.with(1, learner.id()));
  }

  void add(Membership cluster, String peerUrl, boolean learner) throws IOException {
    change(cluster, "Cluster/MemberAdd", Proto.EMPTY.with(1, peerUrl).with(2, learner ? 1 : 0));
  }

  /** Returns the list of a host that is a voter of a cluster with quorum. */
  Membership membership(String host) throws IOException {
    try (Connection member = open(host)) {
      // A store starts at revision 1.
      return list(host, member, login, member.confirmQuorum(TIMEOUT_MILLIS) == 1);
    }
  }

  private static Membership list(
      String host, Connection member, Optional<Login> login, boolean unused) throws IOException {
    Proto reply = member.call("Cluster/MemberList", Proto.EMPTY, login, TIMEOUT_MILLIS);
    return membership(host, Listing.of(reply), reply.message(1).number(2), unused);
  }

  private static Membership membership(String host, Listing list, long selfId, boolean unused)
      throws IOException {
    List<Membership.Member> members =
        list.entries().stream()
            .map(
                each ->
                    new Membership.Member(
                        each.id(),
                        each.name(),
                        each.peerUrls().stream().findFirst().orElse(""),
                        !each.clientUrls().isEmpty(),
                        each.learner()))
            .toList();
    if (members.isEmpty()) {
      throw new IOException("it lists no members");
    }
    return new Membership(host, list.clusterId(), selfId, unused, members);
  }

  /** The name may lead elsewhere by now, so the same connection first shows who is behind it. */
  private void change(Membership cluster, String method, Proto request) throws IOException {
    try (Connection member = open(cluster.source())) {
      Membership now = list(cluster.source(), member, login, false);
      if (now.clusterId() != cluster.clusterId() || now.selfId() != cluster.selfId()) {
        throw new IOException("another member has taken the address of " + cluster.source());
      }
      member.call(method, request, login, TIMEOUT_MILLIS);
    }
  }

  private Connection open(String host) throws IOException {
    // gRPC would report a wrong name, a closed port and a dropped packet all as "unavailable".
    InetSocketAddress address = new InetSocketAddress(host, port);
    try (Socket socket = new Socket()) {
      socket.connect(address, TIMEOUT_MILLIS);
    }
    return new Connection(address, tls);
  }
}

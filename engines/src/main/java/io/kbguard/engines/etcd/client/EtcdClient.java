package io.kbguard.engines.etcd.client;

import io.etcd.jetcd.api.ClusterGrpc;
import io.etcd.jetcd.api.MemberAddRequest;
import io.etcd.jetcd.api.MemberPromoteRequest;
import io.etcd.jetcd.api.MemberRemoveRequest;
import io.kbguard.ensemble.probe.ClientWarmUp;
import io.kbguard.ensemble.probe.HttpReply;
import io.kbguard.ensemble.probe.Login;
import io.kbguard.ensemble.probe.ProbeHttp;
import io.kbguard.ensemble.probe.ProbeRun;
import io.kbguard.ensemble.probe.Tls;
import io.kbguard.ensemble.probe.UnusableReplyException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import tools.jackson.core.JacksonException;

/**
 * The client of etcd 3.4 to 3.6 for probes, join steps and repairs. It goes by gRPC, because 3.4
 * has no JSON gateway when it starts from a config file. Each call dials the one host that it is
 * given.
 *
 * @param port the client port
 * @param login sent only to a member that refuses a call without it
 */
public record EtcdClient(
    int port, Optional<Tls> tls, Optional<Tls> peerTls, Optional<Login> login) {
  private static final int TIMEOUT_MILLIS = 5_000;
  private static final int LONGEST_METRICS = 4 << 20;

  private static final ClientWarmUp WARM_UP =
      new ClientWarmUp(
          address -> {
            try (EtcdConnection nobody =
                new EtcdConnection(address, Optional.empty(), Optional.empty())) {
              nobody.confirmQuorum(10_000);
            }
          });

  /** Makes a client for a cluster whose peer ports have TLS if its client ports do. */
  public EtcdClient(int port, Optional<Tls> tls, Optional<Login> login) {
    this(port, tls, tls, login);
  }

  /** Loads the library, so that this takes none of a probe's time. */
  public static void warmUp() throws InterruptedException {
    WARM_UP.ensureDone();
  }

  public EtcdClient withoutLogin() {
    return new EtcdClient(port, tls, peerTls, Optional.empty());
  }

  public EtcdClient withoutPeerTls() {
    return new EtcdClient(port, tls, Optional.empty(), login);
  }

  /** Returns a connection that dials at its first call. */
  public EtcdConnection connect(String host) throws UnknownHostException {
    InetSocketAddress address = new InetSocketAddress(host, port);
    if (address.isUnresolved()) {
      throw new UnknownHostException(host);
    }
    return new EtcdConnection(address, tls, login);
  }

  /** Reads a member's status from its metrics, which need no login. */
  public EndpointStatus statusFromMetrics(ProbeRun run, String host) throws IOException {
    return EndpointStatus.of(ProbeHttp.get(run, host, port, tls, "/metrics", LONGEST_METRICS));
  }

  /** Returns the list on a peer port, which answers without quorum too. It may be stale. */
  public MemberList peerPortList(ProbeRun run, String host, int peerPort) throws IOException {
    try {
      return MemberList.of(
          host,
          ProbeHttp.get(run, host, peerPort, peerTls, "/members", EtcdConnection.LONGEST_REPLY));
    } catch (JacksonException | NumberFormatException e) {
      throw new UnusableReplyException("it does not answer as etcd does");
    }
  }

  public MemberList peerPortList(String host, int peerPort) throws IOException {
    try (ProbeRun run = new ProbeRun(Duration.ofMillis(TIMEOUT_MILLIS))) {
      return requireMembers(peerPortList(run, host, peerPort));
    }
  }

  /** Returns the list of a host that is a voter of a cluster with quorum. */
  public MemberList liveList(String host) throws IOException {
    try (EtcdConnection member = dial(host)) {
      // A store starts at revision 1.
      boolean unused = member.confirmQuorum(TIMEOUT_MILLIS) == 1;
      return requireMembers(member.memberList(TIMEOUT_MILLIS)).withUnused(unused);
    }
  }

  /** Returns the Raft state of the member that gave a list, if it shows that. */
  public Optional<RaftStatus> raftStatus(MemberList cluster) {
    try (ProbeRun run = new ProbeRun(Duration.ofMillis(TIMEOUT_MILLIS))) {
      HttpReply page =
          ProbeHttp.get(
              run, cluster.source(), port, tls, "/debug/vars", EtcdConnection.LONGEST_REPLY);
      return Optional.of(RaftStatus.of(page))
          .filter(status -> status.id().equals(Long.toHexString(cluster.selfId())));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  public void add(MemberList cluster, String peerUrl, boolean learner) throws IOException {
    MemberAddRequest request =
        MemberAddRequest.newBuilder().addPeerURLs(peerUrl).setIsLearner(learner).build();
    change(cluster, stub -> stub.memberAdd(request));
  }

  public void remove(MemberList cluster, MemberList.Member member) throws IOException {
    MemberRemoveRequest request = MemberRemoveRequest.newBuilder().setID(member.id()).build();
    change(cluster, stub -> stub.memberRemove(request));
  }

  /** Promotes a learner. With authentication on, only the leader's {@code cluster} will do. */
  public void promote(MemberList cluster, MemberList.Member learner) throws IOException {
    MemberPromoteRequest request = MemberPromoteRequest.newBuilder().setID(learner.id()).build();
    change(cluster, stub -> stub.memberPromote(request));
  }

  private static MemberList requireMembers(MemberList list) throws IOException {
    if (list.members().isEmpty()) {
      throw new IOException("it lists no members");
    }
    return list;
  }

  /** The name may lead elsewhere by now, so the same connection first shows who is behind it. */
  private <T> void change(MemberList cluster, Function<ClusterGrpc.ClusterBlockingStub, T> rpc)
      throws IOException {
    try (EtcdConnection member = dial(cluster.source())) {
      MemberList now = member.memberList(TIMEOUT_MILLIS);
      if (now.clusterId() != cluster.clusterId() || now.selfId() != cluster.selfId()) {
        throw new IOException("another member has taken the address of " + cluster.source());
      }
      member.callCluster(rpc, TIMEOUT_MILLIS);
    }
  }

  /** gRPC would report a closed port and a dropped packet both as "unavailable". */
  private EtcdConnection dial(String host) throws IOException {
    try (Socket socket = new Socket()) {
      socket.connect(new InetSocketAddress(host, port), TIMEOUT_MILLIS);
    }
    return connect(host);
  }
}

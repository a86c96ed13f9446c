package io.kbguard.engines.etcd.probe;

import io.kbguard.engines.etcd.client.EndpointStatus;
import io.kbguard.engines.etcd.client.EtcdClient;
import io.kbguard.engines.etcd.client.EtcdConnection;
import io.kbguard.engines.etcd.client.MemberList;
import io.kbguard.engines.etcd.client.NotAllowedException;
import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.probe.ProbeRun;
import io.kbguard.ensemble.probe.UnusableReplyException;
import io.kbguard.ensemble.safety.Snapshot;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Probes an etcd cluster through its client ports, and a silent member through its peer port. */
public final class EtcdProbe {
  /** The share of the time after which a silent member is tried on its peer port. */
  private static final double WAIT_FOR_CLIENT_PORT = 0.1;

  private final ProbeRun run;
  private final List<Endpoint> endpoints;

  private final Map<Endpoint, EndpointReply> answers = new ConcurrentHashMap<>();
  private final Map<Endpoint, MemberList> peerPorts = new ConcurrentHashMap<>();
  private final Set<Endpoint> finished = ConcurrentHashMap.newKeySet();

  private EtcdProbe(ProbeRun run, List<Endpoint> endpoints) {
    this.run = run;
    this.endpoints = endpoints;
  }

  public static Snapshot ask(ProbeRequest request) throws InterruptedException {
    EtcdClient.warmUp();
    try (ProbeRun run = new ProbeRun(request.timeout())) {
      return new EtcdProbe(run, request.members()).run();
    }
  }

  private EtcdClient clientFor(Endpoint endpoint) {
    return new EtcdClient(endpoint.port(), endpoint.tls(), endpoint.login());
  }

  private Snapshot run() throws InterruptedException {
    endpoints.forEach(endpoint -> run.start(endpoint, () -> follow(endpoint)));
    run.await(() -> isSettled() || run.hasUsed(WAIT_FOR_CLIENT_PORT));
    endpoints.stream()
        .filter(endpoint -> isUnheard(endpoint) && !endpoint.isForwarded())
        .forEach(endpoint -> run.start(() -> tryPeerPort(endpoint)));
    run.await(this::isSettled);
    return view().snapshot();
  }

  private EtcdClusterView view() {
    Map<Endpoint, EndpointReply> standing = new LinkedHashMap<>();
    for (Endpoint endpoint : endpoints) {
      if (answers.containsKey(endpoint) && run.failure(endpoint).isEmpty()) {
        standing.put(endpoint, answers.get(endpoint));
      }
    }
    return new EtcdClusterView(endpoints, standing, Map.copyOf(peerPorts), run::silence);
  }

  private boolean isUnheard(Endpoint endpoint) {
    return !answers.containsKey(endpoint) && run.failure(endpoint).isEmpty();
  }

  private boolean isSettled() {
    return endpoints.stream()
        .allMatch(
            each ->
                finished.contains(each)
                    || run.failure(each).isPresent()
                    || (peerPorts.containsKey(each) && view().isProvenStray(each)));
  }

  /** Asks one member until it has caught up, or says that it has no leader. */
  private void follow(Endpoint endpoint) throws IOException, InterruptedException {
    try (EtcdConnection member = clientFor(endpoint).connect(endpoint.host())) {
      boolean done;
      do {
        // The read comes first, so that the status and the list are at least as new as it.
        boolean confirmed = confirms(member);
        EndpointStatus status = status(member, endpoint);
        answers.put(endpoint, new EndpointReply(status, Optional.empty(), confirmed));
        if (!status.learner()) {
          answers.put(endpoint, new EndpointReply(status, memberList(member), confirmed));
        }
        done = confirmed || !status.hasLeader() || (status.learner() && keepsUp(endpoint));
      } while (!done && run.pause());
      finished.add(endpoint);
    }
  }

  private boolean keepsUp(Endpoint learner) throws InterruptedException {
    run.await(() -> view().leader().isPresent() || run.hasUsed(WAIT_FOR_CLIENT_PORT));
    return view().hasCaughtUp(learner);
  }

  /** Without quorum the read hangs, so it gets only a part of the time. */
  private boolean confirms(EtcdConnection member) throws IOException {
    try {
      member.confirmQuorum(run.millisLeft() / 3 + 1);
      return true;
    } catch (IOException e) {
      if (e instanceof EtcdConnection.SlowException || EtcdConnection.wasDeclined(e)) {
        // Under the alarm CORRUPT a read is refused, but only after the quorum has confirmed it.
        return String.valueOf(e.getMessage()).contains("corrupt cluster");
      }
      throw e;
    }
  }

  private EndpointStatus status(EtcdConnection member, Endpoint endpoint) throws IOException {
    try {
      return member.anonymousStatus(run.millisLeft());
    } catch (NotAllowedException refused) {
      // A login is the last resort.
      try {
        return clientFor(endpoint).statusFromMetrics(run, endpoint.host());
      } catch (IOException noMetrics) {
        return statusWithLogin(endpoint, member);
      }
    }
  }

  private EndpointStatus statusWithLogin(Endpoint endpoint, EtcdConnection member)
      throws IOException {
    try {
      return member.status(run.millisLeft());
    } catch (NotAllowedException e) {
      throw new UnusableReplyException(
          endpoint.login().isPresent() ? "it refuses the login" : "it wants a login");
    }
  }

  private Optional<MemberList> memberList(EtcdConnection member) throws IOException {
    try {
      return Optional.of(member.memberList(run.millisLeft()));
    } catch (NotAllowedException e) {
      return Optional.empty();
    }
  }

  /**
   * A member that has never had a quorum accepts clients and does not answer them. Only the port is
   * taken from the list: the host stays the endpoint's own.
   */
  private void tryPeerPort(Endpoint endpoint) throws InterruptedException {
    int tried = 0;
    do {
      if (!isUnheard(endpoint)) {
        return;
      }
      // The list that names the port may come later than this.
      Optional<MemberList.Member> entry = view().entryLike(endpoint);
      int port = entry.flatMap(MemberList.Member::peerPort).orElse(endpoint.port() + 1);
      if (port != tried) {
        tried = port;
        askPeerPort(endpoint, port, entry.map(MemberList.Member::peersUseTls).orElse(true));
      }
    } while (!peerPorts.containsKey(endpoint) && run.pause());
  }

  private void askPeerPort(Endpoint endpoint, int port, boolean secure) {
    EtcdClient client = secure ? clientFor(endpoint) : clientFor(endpoint).withoutPeerTls();
    try {
      peerPorts.put(endpoint, client.peerPortList(run, endpoint.host(), port));
    } catch (IOException | RuntimeException e) {
      // The member is judged by its client port alone.
    }
  }
}

package io.kbguard.ensemble.etcd;

import io.kbguard.ensemble.etcd.EtcdClient.NotAllowedException;
import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.Login;
import io.kbguard.ensemble.probe.ProbeHttp;
import io.kbguard.ensemble.probe.ProbeRun;
import io.kbguard.ensemble.probe.Tls;
import io.kbguard.ensemble.probe.UnusableReplyException;
import io.kbguard.ensemble.safety.Snapshot;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** One run of {@link EtcdHealth}: who is asked what, and when. */
final class Examination {
  /** The share of the time after which a silent member is tried on its peer port. */
  private static final double WAIT_FOR_CLIENT_PORT = 0.1;

  private static final int LONGEST_METRICS = 4 << 20;

  private final ProbeRun run;
  private final List<Endpoint> endpoints;
  private final Optional<Tls> tls;
  private final Optional<Login> login;
  private final Map<Endpoint, Answer> answers = new ConcurrentHashMap<>();
  private final Map<Endpoint, Listing> peerPorts = new ConcurrentHashMap<>();
  private final Set<Endpoint> finished = ConcurrentHashMap.newKeySet();

  Examination(ProbeRun run, List<Endpoint> endpoints, Optional<Tls> tls, Optional<Login> login) {
    this.run = run;
    this.endpoints = endpoints;
    this.tls = tls;
    this.login = login;
  }

  Snapshot run() throws InterruptedException {
    endpoints.forEach(endpoint -> run.start(endpoint, () -> follow(endpoint)));
    run.await(() -> isSettled() || run.hasUsed(WAIT_FOR_CLIENT_PORT));
    endpoints.stream()
        .filter(endpoint -> isUnheard(endpoint) && !endpoint.isForwarded())
        .forEach(endpoint -> run.start(() -> tryPeerPort(endpoint)));
    run.await(this::isSettled);
    return picture().snapshot();
  }

  private Picture picture() {
    Map<Endpoint, Answer> standing = new LinkedHashMap<>();
    for (Endpoint endpoint : endpoints) {
      if (answers.containsKey(endpoint) && run.failure(endpoint).isEmpty()) {
        standing.put(endpoint, answers.get(endpoint));
      }
    }
    return new Picture(endpoints, standing, Map.copyOf(peerPorts), run::silence);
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
                    || (peerPorts.containsKey(each) && picture().isProvenStray(each)));
  }

  /** Asks one member until it has caught up, or says that it has no leader. */
  private void follow(Endpoint endpoint) throws IOException, InterruptedException {
    InetSocketAddress address = new InetSocketAddress(endpoint.host(), endpoint.port());
    if (address.isUnresolved()) {
      throw new UnknownHostException(endpoint.host());
    }
    try (Connection member = new Connection(address, tls)) {
      boolean done;
      do {
        // The read comes first, so that the status and the list are at least as new as it.
        boolean confirmed = confirms(member);
        Report report = report(member, endpoint);
        answers.put(endpoint, new Answer(report, Optional.empty(), confirmed));
        if (!report.learner()) {
          answers.put(endpoint, new Answer(report, listing(member), confirmed));
        }
        done = confirmed || !report.hasLeader() || (report.learner() && keepsUp(endpoint));
      } while (!done && run.pause());
      finished.add(endpoint);
    }
  }

  private boolean keepsUp(Endpoint learner) throws InterruptedException {
    run.await(() -> picture().leader().isPresent() || run.hasUsed(WAIT_FOR_CLIENT_PORT));
    return picture().hasCaughtUp(learner);
  }

  /** Without quorum the read hangs, so it gets only a part of the time. */
  private boolean confirms(Connection member) throws IOException {
    try {
      member.confirmQuorum(run.millisLeft() / 3 + 1);
      return true;
    } catch (IOException e) {
      if (e instanceof Connection.SlowException || Connection.wasDeclined(e)) {
        // Under the alarm CORRUPT a read is refused, but only after the quorum has confirmed it.
        return String.valueOf(e.getMessage()).contains("corrupt cluster");
      }
      throw e;
    }
  }

  private Report report(Connection member, Endpoint endpoint) throws IOException {
    try {
      return status(member, Optional.empty());
    } catch (NotAllowedException refused) {
      // A login needs quorum and costs a bcrypt, so it is the last resort.
      try {
        return Report.of(
            ProbeHttp.get(run, endpoint.host(), endpoint.port(), tls, "/metrics", LONGEST_METRICS));
      } catch (IOException noMetrics) {
        return statusWithLogin(member);
      }
    }
  }

  private Report statusWithLogin(Connection member) throws IOException {
    try {
      return status(member, login);
    } catch (NotAllowedException e) {
      throw new UnusableReplyException(
          login.isPresent() ? "it refuses the login" : "it wants a login");
    }
  }

  private Report status(Connection member, Optional<Login> user) throws IOException {
    return Report.of(member.call("Maintenance/Status", Proto.EMPTY, user, run.millisLeft()));
  }

  private Optional<Listing> listing(Connection member) throws IOException {
    try {
      return Optional.of(
          Listing.of(member.call("Cluster/MemberList", Proto.EMPTY, login, run.millisLeft())));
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
      Optional<Listing.Entry> entry = picture().entryLike(endpoint);
      int port = entry.flatMap(Listing.Entry::peerPort).orElse(endpoint.port() + 1);
      if (port != tried) {
        tried = port;
        askPeerPort(
            endpoint,
            port,
            entry.map(Listing.Entry::peersUseTls).orElse(true) ? tls : Optional.empty());
      }
    } while (!peerPorts.containsKey(endpoint) && run.pause());
  }

  private void askPeerPort(Endpoint endpoint, int port, Optional<Tls> peerTls) {
    try {
      peerPorts.put(
          endpoint,
          Listing.of(
              ProbeHttp.get(
                  run, endpoint.host(), port, peerTls, "/members", Connection.LONGEST_REPLY)));
    } catch (IOException | RuntimeException e) {
      // The member is judged by its client port alone.
    }
  }
}

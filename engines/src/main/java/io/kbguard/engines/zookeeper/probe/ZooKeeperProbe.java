package io.kbguard.engines.zookeeper.probe;

import static java.util.Objects.requireNonNull;

import io.kbguard.engines.zookeeper.client.ServerStatus;
import io.kbguard.engines.zookeeper.client.ZooKeeperClient;
import io.kbguard.engines.zookeeper.client.ZooKeeperSession;
import io.kbguard.engines.zookeeper.config.QuorumConfig;
import io.kbguard.engines.zookeeper.config.ServerEntry;
import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.MemberEntry;
import io.kbguard.ensemble.probe.MemberMatching;
import io.kbguard.ensemble.probe.ProbeFailure;
import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.probe.ProbeRun;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.MemberStatus.State;
import io.kbguard.ensemble.safety.MemberStatus.Vote;
import io.kbguard.ensemble.safety.Snapshot;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Probes a ZooKeeper ensemble through its client ports, with four-letter words and one session. */
public final class ZooKeeperProbe {
  /** The share of the time after which a follower is asked in place of an unheard leader. */
  private static final double WAIT_FOR_LEADER = 0.25;

  /** The share of the time after which a session that does not open says nothing of the quorum. */
  private static final double LATE_SESSION = 0.5;

  private final ProbeRun run;
  private final List<Endpoint> endpoints;

  private final Map<Endpoint, ServerStatus> heard = new ConcurrentHashMap<>();

  /** Those that were asked after the leader's zxid was read. An earlier answer proves no lag. */
  private final Set<Endpoint> compared = ConcurrentHashMap.newKeySet();

  /** The server that has opened the session, and so has taken part in a write. */
  private volatile Optional<Endpoint> committer = Optional.empty();

  private volatile boolean sessionWasLate;
  private volatile boolean sessionOver;
  private volatile OptionalLong target = OptionalLong.empty();
  private volatile QuorumConfig stored = QuorumConfig.NONE;

  private ZooKeeperProbe(ProbeRun run, List<Endpoint> endpoints) {
    this.run = run;
    this.endpoints = endpoints;
  }

  public static Snapshot ask(ProbeRequest request) throws InterruptedException {
    ZooKeeperClient.warmUp();
    try (ProbeRun run = new ProbeRun(request.timeout())) {
      return new ZooKeeperProbe(run, request.members()).run();
    }
  }

  /**
   * Tells whether a znode exists, through the first server that serves. The answer is empty if none
   * does in time, or if reading needs a login.
   */
  public static Optional<Boolean> exists(ProbeRequest request, String path)
      throws InterruptedException {
    AtomicBoolean chosen = new AtomicBoolean();
    AtomicBoolean over = new AtomicBoolean();
    AtomicReference<Optional<Boolean>> answer = new AtomicReference<>(Optional.empty());
    ZooKeeperClient.warmUp();
    try (ProbeRun run = new ProbeRun(request.timeout())) {
      for (Endpoint endpoint : request.members()) {
        ZooKeeperClient client = new ZooKeeperClient(endpoint.port(), endpoint.tls());
        run.start(
            endpoint,
            () -> {
              if (ServerStatus.brief(client.words(run, endpoint.host())).serves()
                  && !chosen.getAndSet(true)) {
                try (ZooKeeperSession session =
                    client.openSession(endpoint.host(), run.millisLeft())) {
                  answer.set(session.exists(path));
                }
                over.set(true);
              }
            });
      }
      run.await(() -> over.get() || run.isIdle());
      return requireNonNull(answer.get());
    }
  }

  private Snapshot run() throws InterruptedException {
    endpoints.forEach(endpoint -> run.start(endpoint, () -> follow(endpoint)));
    run.start(this::proveQuorum);
    run.awaitAll();
    return snapshot(answers());
  }

  private ServerStatus.FourLetterWords wordsTo(Endpoint endpoint) {
    return new ZooKeeperClient(endpoint.port(), endpoint.tls()).words(run, endpoint.host());
  }

  /** Asks one server until it has caught up, and once more if the answers contradict each other. */
  private void follow(Endpoint endpoint) throws IOException, InterruptedException {
    ServerStatus.FourLetterWords words = wordsTo(endpoint);
    ServerStatus status = ServerStatus.full(words);
    heard.put(endpoint, status);
    run.await(() -> sessionOver || target.isPresent());
    for (int tries = 0; isBehind(status) && (tries == 0 || run.pause()); tries++) {
      status = status.again(words);
      heard.put(endpoint, status);
      compared.add(endpoint);
    }
    run.await(() -> allHeard() || split(answers()).isPresent());
    if (split(answers()).isPresent() && run.pause()) {
      heard.put(endpoint, ServerStatus.full(words));
    }
  }

  private boolean isBehind(ServerStatus status) {
    return status.serves() && target.isPresent() && !status.hasReached(target.getAsLong());
  }

  private boolean allHeard() {
    return endpoints.stream()
        .allMatch(each -> heard.containsKey(each) || run.failure(each).isPresent());
  }

  private void proveQuorum() throws InterruptedException {
    try {
      run.await(
          () ->
              allHeard()
                  || first(ServerStatus::leads).isPresent()
                  || (run.hasUsed(WAIT_FOR_LEADER) && first(ServerStatus::serves).isPresent()));
      Optional<Endpoint> server = first(ServerStatus::leads).or(() -> first(ServerStatus::serves));
      if (server.isPresent()) {
        openSession(server.get());
      }
    } catch (IOException | RuntimeException e) {
      // Nothing is proved, and the snapshot says so.
    } finally {
      sessionOver = true;
    }
  }

  private void openSession(Endpoint server) throws IOException, InterruptedException {
    sessionWasLate = run.hasUsed(LATE_SESSION);
    try (ZooKeeperSession session =
        new ZooKeeperClient(server.port(), server.tls())
            .openSession(server.host(), run.millisLeft())) {
      committer = Optional.of(server);
      ServerStatus after = ServerStatus.brief(wordsTo(server));
      if (after.serves()) {
        target = OptionalLong.of(after.zxid());
      }
      if (first(status -> !status.list().servers().isEmpty()).isEmpty()) {
        stored = QuorumConfig.parse(session.config().orElse(""));
      }
    }
  }

  private Optional<Endpoint> first(Predicate<ServerStatus> test) {
    return answers().entrySet().stream()
        .filter(each -> test.test(each.getValue()))
        .map(Map.Entry::getKey)
        .findFirst();
  }

  /** Returns the latest status of each server that has not failed since, in the given order. */
  private Map<Endpoint, ServerStatus> answers() {
    Map<Endpoint, ServerStatus> answers = new LinkedHashMap<>();
    for (Endpoint endpoint : endpoints) {
      if (heard.containsKey(endpoint) && run.failure(endpoint).isEmpty()) {
        answers.put(endpoint, heard.get(endpoint));
      }
    }
    return answers;
  }

  private static List<String> leaders(Map<Endpoint, ServerStatus> answers) {
    return answers.entrySet().stream()
        .filter(each -> each.getValue().leads())
        .map(each -> each.getKey().name())
        .toList();
  }

  /** Lists with no version are not compared: they differ until a roll has reached every server. */
  private Optional<String> split(Map<Endpoint, ServerStatus> answers) {
    List<String> leaders = leaders(answers);
    if (leaders.size() > 1) {
      return Optional.of(String.join(" and ", leaders) + " each claim to lead");
    }
    Map<String, String> holders = new TreeMap<>();
    answers.forEach(
        (endpoint, status) -> {
          if (status.list().version() > 0 && !isBehind(status)) {
            holders.putIfAbsent(
                QuorumConfig.of(status.list().servers().stream()).ids(), endpoint.name());
          }
        });
    return holders.size() < 2
        ? Optional.empty()
        : Optional.of(
            holders.entrySet().stream()
                .map(each -> each.getValue() + " lists the ids " + each.getKey())
                .collect(Collectors.joining(", but ")));
  }

  private Snapshot snapshot(Map<Endpoint, ServerStatus> answers) {
    MemberMatching matching = matching(answers);
    Optional<String> split = split(answers);
    // The same answers a little later would have been silence, and they show no fault.
    boolean rushed =
        sessionWasLate
            && committer.isEmpty()
            && split.isEmpty()
            && answers.values().stream().allMatch(ServerStatus::serves);
    List<MemberStatus> members =
        matching.members(
            endpoints,
            endpoint -> {
              ServerStatus status = answers.get(endpoint);
              if (status == null) {
                return matching.unheard(endpoint, run.silence(endpoint));
              }
              return rushed
                  ? matching.unheard(endpoint, ProbeFailure.TOO_SLOW)
                  : member(endpoint, status, matching);
            });
    if (split.isPresent()) {
      return Snapshot.ofVoters(members, Snapshot.Status.SPLIT, split.get());
    }
    if (committer.isPresent()) {
      return Snapshot.ofVoters(members, Snapshot.Status.LED, "");
    }
    List<String> leaders = leaders(answers);
    return leaders.isEmpty()
        ? Snapshot.ofVoters(
            members, Snapshot.Status.NO_LEADER, "no member that answers is the leader")
        : Snapshot.ofVoters(
            members,
            Snapshot.Status.STALLED,
            leaders.get(0) + " claims to lead, but cannot open a session");
  }

  /** With two leaders, a member of either's list counts: each may hold the data. */
  private QuorumConfig list(Map<Endpoint, ServerStatus> answers) {
    QuorumConfig led = QuorumConfig.NONE;
    for (ServerStatus leader : answers.values().stream().filter(ServerStatus::leads).toList()) {
      for (ServerEntry server : leader.list().servers()) {
        led = led.withIfAbsent(server);
      }
    }
    return !led.servers().isEmpty()
        ? led
        : answers.values().stream()
            .map(ServerStatus::list)
            .filter(list -> !list.servers().isEmpty())
            .max(Comparator.comparing(QuorumConfig::version))
            .orElse(stored);
  }

  private MemberMatching matching(Map<Endpoint, ServerStatus> answers) {
    List<MemberEntry> memberEntries =
        new ArrayList<>(list(answers).servers().stream().map(ServerEntry::memberEntry).toList());
    Map<Endpoint, String> ids = new HashMap<>();
    answers.forEach(
        (endpoint, status) -> {
          if (status.mode().equals(ServerStatus.STANDALONE)) {
            // It has no list, and its id says nothing about its place in another server's.
            if (memberEntries.isEmpty()) {
              memberEntries.add(
                  new MemberEntry(status.id(), endpoint.name(), Vote.VOTER, List.of(), List.of()));
              ids.put(endpoint, status.id());
            }
          } else if (!status.id().isEmpty()) {
            ids.put(endpoint, status.id());
          }
        });
    return new MemberMatching(endpoints, memberEntries, ids);
  }

  private MemberStatus member(Endpoint endpoint, ServerStatus status, MemberMatching matching) {
    OptionalLong goal = target;
    State state = State.LAGGING;
    String detail = "it has not caught up with the leader";
    OptionalLong lag = OptionalLong.empty();
    if (!status.serves()) {
      state = State.NOT_SERVING;
      detail = "it has no leader, or is still syncing";
    } else if (status.leads()
        || committer.equals(Optional.of(endpoint))
        || (goal.isPresent() && status.hasReached(goal.getAsLong()))) {
      state = State.SERVING;
      detail = "";
      lag = OptionalLong.of(0);
    } else if (committer.isPresent() && !status.syncing() && !compared.contains(endpoint)) {
      state = ProbeFailure.TOO_SLOW.state();
      detail = ProbeFailure.TOO_SLOW.detail();
    } else if (goal.isPresent()) {
      lag = status.lagBehind(goal.getAsLong());
    } else {
      detail = "it follows a leader that has not shown a quorum";
    }
    return new MemberStatus(
        endpoint.name(),
        matching.id(endpoint),
        status.mode(),
        status.leads(),
        matching.vote(endpoint),
        state,
        lag,
        detail);
  }
}

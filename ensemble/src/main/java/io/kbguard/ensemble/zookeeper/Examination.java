package io.kbguard.ensemble.zookeeper;

import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.MemberEntry;
import io.kbguard.ensemble.probe.MemberMatching;
import io.kbguard.ensemble.probe.ProbeFailure;
import io.kbguard.ensemble.probe.ProbeRun;
import io.kbguard.ensemble.probe.Tls;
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
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** One run of {@link ZooKeeperHealth}. */
final class Examination {
  /** The share of the time after which a follower is asked in place of an unheard leader. */
  private static final double WAIT_FOR_LEADER = 0.25;

  /** The share of the time after which a session that does not open says nothing of the quorum. */
  private static final double LATE_SESSION = 0.5;

  private final ProbeRun run;
  private final List<Endpoint> endpoints;
  private final Optional<Tls> tls;
  private final Map<Endpoint, Words> heard = new ConcurrentHashMap<>();

  /** Those that were asked after the leader's zxid was read. An earlier answer proves no lag. */
  private final Set<Endpoint> compared = ConcurrentHashMap.newKeySet();

  /** The server that has opened the session, and so has taken part in a write. */
  private volatile Optional<Endpoint> committer = Optional.empty();

  private volatile boolean sessionWasLate;
  private volatile boolean sessionOver;
  private volatile OptionalLong target = OptionalLong.empty();
  private volatile Members stored = Members.NONE;

  Examination(ProbeRun run, List<Endpoint> endpoints, Optional<Tls> tls) {
    this.run = run;
    this.endpoints = endpoints;
    this.tls = tls;
  }

  Snapshot run() throws InterruptedException {
    endpoints.forEach(endpoint -> run.start(endpoint, () -> follow(endpoint)));
    run.start(this::proveQuorum);
    run.awaitAll();
    return snapshot(answers());
  }

  private Words.Line lineTo(Endpoint endpoint) {
    return Words.Line.to(endpoint, tls, run);
  }

  /** Asks one server until it has caught up, and once more if the answers contradict each other. */
  private void follow(Endpoint endpoint) throws IOException, InterruptedException {
    Words.Line line = lineTo(endpoint);
    Words words = Words.full(line);
    heard.put(endpoint, words);
    run.await(() -> sessionOver || target.isPresent());
    for (int tries = 0; isBehind(words) && (tries == 0 || run.pause()); tries++) {
      words = words.again(line);
      heard.put(endpoint, words);
      compared.add(endpoint);
    }
    run.await(() -> allHeard() || split(answers()).isPresent());
    if (split(answers()).isPresent() && run.pause()) {
      heard.put(endpoint, Words.full(line));
    }
  }

  private boolean isBehind(Words words) {
    return words.serves() && target.isPresent() && !words.hasReached(target.getAsLong());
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
                  || first(Words::leads).isPresent()
                  || (run.hasUsed(WAIT_FOR_LEADER) && first(Words::serves).isPresent()));
      Optional<Endpoint> server = first(Words::leads).or(() -> first(Words::serves));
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
    try (Session session = Session.open(server, tls, run.millisLeft())) {
      committer = Optional.of(server);
      Words after = Words.brief(lineTo(server));
      if (after.serves()) {
        target = OptionalLong.of(after.zxid());
      }
      if (first(words -> !words.list().servers().isEmpty()).isEmpty()) {
        stored = Members.parse(session.config().orElse(""));
      }
    }
  }

  private Optional<Endpoint> first(Predicate<Words> test) {
    return answers().entrySet().stream()
        .filter(each -> test.test(each.getValue()))
        .map(Map.Entry::getKey)
        .findFirst();
  }

  /** Returns the latest words of each server that has not failed since, in the given order. */
  private Map<Endpoint, Words> answers() {
    Map<Endpoint, Words> answers = new LinkedHashMap<>();
    for (Endpoint endpoint : endpoints) {
      if (heard.containsKey(endpoint) && run.failure(endpoint).isEmpty()) {
        answers.put(endpoint, heard.get(endpoint));
      }
    }
    return answers;
  }

  private static List<String> leaders(Map<Endpoint, Words> answers) {
    return answers.entrySet().stream()
        .filter(each -> each.getValue().leads())
        .map(each -> each.getKey().name())
        .toList();
  }

  /** Lists with no version are not compared: they differ until a roll has reached every server. */
  private Optional<String> split(Map<Endpoint, Words> answers) {
    List<String> leaders = leaders(answers);
    if (leaders.size() > 1) {
      return Optional.of(String.join(" and ", leaders) + " each claim to lead");
    }
    Map<String, String> holders = new TreeMap<>();
    answers.forEach(
        (endpoint, words) -> {
          if (words.list().version() > 0 && !isBehind(words)) {
            holders.putIfAbsent(Members.of(words.list().servers().stream()).ids(), endpoint.name());
          }
        });
    return holders.size() < 2
        ? Optional.empty()
        : Optional.of(
            holders.entrySet().stream()
                .map(each -> each.getValue() + " lists the ids " + each.getKey())
                .collect(Collectors.joining(", but ")));
  }

  private Snapshot snapshot(Map<Endpoint, Words> answers) {
    MemberMatching matching = matching(answers);
    Optional<String> split = split(answers);
    // The same answers a little later would have been silence, and they show no fault.
    boolean rushed =
        sessionWasLate
            && committer.isEmpty()
            && split.isEmpty()
            && answers.values().stream().allMatch(Words::serves);
    List<MemberStatus> members =
        matching.members(
            endpoints,
            endpoint -> {
              Words words = answers.get(endpoint);
              if (words == null) {
                return matching.unheard(endpoint, run.silence(endpoint));
              }
              return rushed
                  ? matching.unheard(endpoint, ProbeFailure.TOO_SLOW)
                  : member(endpoint, words, matching);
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
  private Members list(Map<Endpoint, Words> answers) {
    Members led = Members.NONE;
    for (Words leader : answers.values().stream().filter(Words::leads).toList()) {
      for (Server server : leader.list().servers()) {
        led = led.withIfAbsent(server);
      }
    }
    return !led.servers().isEmpty()
        ? led
        : answers.values().stream()
            .map(Words::list)
            .filter(list -> !list.servers().isEmpty())
            .max(Comparator.comparing(Members::version))
            .orElse(stored);
  }

  private MemberMatching matching(Map<Endpoint, Words> answers) {
    List<MemberEntry> memberEntries =
        new ArrayList<>(list(answers).servers().stream().map(Server::memberEntry).toList());
    Map<Endpoint, String> ids = new HashMap<>();
    answers.forEach(
        (endpoint, words) -> {
          if (words.mode().equals(Words.STANDALONE)) {
            // It has no list, and its id says nothing about its place in another server's.
            if (memberEntries.isEmpty()) {
              memberEntries.add(
                  new MemberEntry(words.id(), endpoint.name(), Vote.VOTER, List.of(), List.of()));
              ids.put(endpoint, words.id());
            }
          } else if (!words.id().isEmpty()) {
            ids.put(endpoint, words.id());
          }
        });
    return new MemberMatching(endpoints, memberEntries, ids);
  }

  private MemberStatus member(Endpoint endpoint, Words words, MemberMatching matching) {
    OptionalLong goal = target;
    State state = State.LAGGING;
    String detail = "it has not caught up with the leader";
    OptionalLong lag = OptionalLong.empty();
    if (!words.serves()) {
      state = State.NOT_SERVING;
      detail = "it has no leader, or is still syncing";
    } else if (words.leads()
        || committer.equals(Optional.of(endpoint))
        || (goal.isPresent() && words.hasReached(goal.getAsLong()))) {
      state = State.SERVING;
      detail = "";
      lag = OptionalLong.of(0);
    } else if (committer.isPresent() && !words.syncing() && !compared.contains(endpoint)) {
      state = ProbeFailure.TOO_SLOW.state();
      detail = ProbeFailure.TOO_SLOW.detail();
    } else if (goal.isPresent()) {
      lag = words.lagBehind(goal.getAsLong());
    } else {
      detail = "it follows a leader that has not shown a quorum";
    }
    return new MemberStatus(
        endpoint.name(),
        matching.id(endpoint),
        words.mode(),
        words.leads(),
        matching.vote(endpoint),
        state,
        lag,
        detail);
  }
}

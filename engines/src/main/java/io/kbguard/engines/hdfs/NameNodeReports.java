package io.kbguard.engines.hdfs;

import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.ProbeRun;
import io.kbguard.ensemble.safety.Explanations;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.MemberStatus.State;
import io.kbguard.ensemble.safety.MemberStatus.Vote;
import io.kbguard.ensemble.safety.SafetyQuestion;
import io.kbguard.ensemble.safety.Snapshot;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The answers of a namespace's NameNodes, as they come in. Every HDFS probe starts from these. */
final class NameNodeReports {
  // A sound standby is behind for minutes, since it reads only the segments that are finished.
  private static final long GREATEST_LAG = 1_000_000;
  private static final Duration LONGEST_IDLE = Duration.ofMinutes(10);

  private final ProbeRun run;
  private final List<Endpoint> endpoints;
  private final Map<Endpoint, NameNodeReport> answers = new ConcurrentHashMap<>();

  /** Starts to ask, for these settings too. */
  NameNodeReports(ProbeRun run, List<Endpoint> endpoints, String... settings) {
    this.run = run;
    this.endpoints = endpoints;
    for (Endpoint endpoint : endpoints) {
      HadoopHttp http = new HadoopHttp(run, endpoint);
      run.start(
          endpoint, () -> answers.put(endpoint, NameNodeReport.read(http, List.of(settings))));
    }
  }

  Stream<NameNodeReport> all() {
    return endpoints.stream().map(answers::get).filter(Objects::nonNull);
  }

  /** Returns the active one, if there is exactly one. */
  Optional<NameNodeReport> active() {
    List<NameNodeReport> active = all().filter(NameNodeReport::isActive).toList();
    return active.size() == 1 ? Optional.of(active.get(0)) : Optional.empty();
  }

  Optional<Endpoint> activeEndpoint() {
    return active()
        .flatMap(
            node -> endpoints.stream().filter(each -> node.equals(answers.get(each))).findFirst());
  }

  boolean allHeard() {
    return endpoints.stream()
        .allMatch(each -> answers.containsKey(each) || run.failure(each).isPresent());
  }

  List<MemberStatus> members() {
    Optional<NameNodeReport> active = active();
    return endpoints.stream()
        .map(
            endpoint ->
                Optional.ofNullable(answers.get(endpoint))
                    .map(node -> member(endpoint.name(), node, active))
                    .orElse(run.silence(endpoint).member(endpoint.name(), "", Vote.NON_VOTER)))
        .toList();
  }

  private static MemberStatus member(
      String name, NameNodeReport node, Optional<NameNodeReport> active) {
    if (node.state().isEmpty()) {
      return MemberStatus.unheard(
          name, "", Vote.NON_VOTER, State.NOT_SERVING, "it is still starting, or is no NameNode");
    }
    OptionalLong lag =
        active.stream()
            .mapToLong(other -> Math.max(0, other.transaction() - node.transaction()))
            .findFirst();
    State state = State.SERVING;
    String detail = node.inSafeMode() ? "it is in safe mode" : "";
    if (active.isPresent() && !active.get().clusterId().equals(node.clusterId())) {
      state = State.STRAY;
      detail = "its cluster ID is not that of the active NameNode";
    } else if (node.state().equals("observer")) {
      state = State.NOT_SERVING;
      detail = "an observer cannot take over";
    } else if (!node.isActive() && node.inSafeMode()) {
      state = State.LAGGING;
    } else if (isFarBehind(node, lag.orElse(0))) {
      state = State.LAGGING;
      detail = "it does not keep up with the active NameNode's edits";
    }
    return new MemberStatus(
        name, "", node.state(), node.isActive(), Vote.NON_VOTER, state, lag, detail);
  }

  private static boolean isFarBehind(NameNodeReport node, long lag) {
    return lag > GREATEST_LAG
        || (lag > 0 && node.sinceLastLoadedEdits().compareTo(LONGEST_IDLE) > 0);
  }

  /** Returns the status that the NameNodes give to all of HDFS, with its evidence. */
  Snapshot snapshot(List<MemberStatus> members, SafetyQuestion... questions) {
    List<MemberStatus> nameNodes = members();
    List<MemberStatus> active = nameNodes.stream().filter(MemberStatus::leads).toList();
    return switch (active.size()) {
      case 0 ->
          Snapshot.of(
              members,
              Snapshot.Status.NO_LEADER,
              nameNodes.stream()
                  .map(each -> each.name() + ": " + (each.serves() ? each.role() : each.detail()))
                  .collect(Collectors.joining("; ", "no NameNode is active; ", "")),
              questions);
      case 1 -> Snapshot.of(members, Snapshot.Status.LED, "", questions);
      default ->
          Snapshot.of(
              members,
              Snapshot.Status.SPLIT,
              Explanations.names(active) + " are all active",
              questions);
    };
  }
}

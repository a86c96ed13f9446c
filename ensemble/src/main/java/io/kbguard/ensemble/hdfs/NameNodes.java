package io.kbguard.ensemble.hdfs;

import io.kbguard.ensemble.Tls;
import io.kbguard.ensemble.probe.Inquiry;
import io.kbguard.ensemble.safety.Endpoint;
import io.kbguard.ensemble.safety.Member;
import io.kbguard.ensemble.safety.Member.State;
import io.kbguard.ensemble.safety.Member.Vote;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The answers of a namespace's NameNodes, as they come in. Every HDFS probe starts from these. */
final class NameNodes {
  // A sound standby is behind for minutes, since it reads only the segments that are finished.
  private static final long GREATEST_LAG = 1_000_000;
  private static final Duration LONGEST_IDLE = Duration.ofMinutes(10);

  private final Inquiry inquiry;
  private final List<Endpoint> endpoints;
  private final Map<Endpoint, NameNode> answers = new ConcurrentHashMap<>();

  /** Starts to ask, for these settings too. */
  NameNodes(Inquiry inquiry, List<Endpoint> endpoints, Optional<Tls> tls, String... settings) {
    this.inquiry = inquiry;
    this.endpoints = endpoints;
    for (Endpoint endpoint : endpoints) {
      Web web = new Web(inquiry, endpoint, tls);
      inquiry.start(endpoint, () -> answers.put(endpoint, NameNode.read(web, List.of(settings))));
    }
  }

  Stream<NameNode> all() {
    return endpoints.stream().map(answers::get).filter(Objects::nonNull);
  }

  /** Returns the active one, if there is exactly one. */
  Optional<NameNode> active() {
    List<NameNode> active = all().filter(NameNode::isActive).toList();
    return active.size() == 1 ? Optional.of(active.get(0)) : Optional.empty();
  }

  Optional<Endpoint> activeEndpoint() {
    return active()
        .flatMap(
            node -> endpoints.stream().filter(each -> node.equals(answers.get(each))).findFirst());
  }

  boolean allHeard() {
    return endpoints.stream()
        .allMatch(each -> answers.containsKey(each) || inquiry.failure(each).isPresent());
  }

  List<Member> members() {
    Optional<NameNode> active = active();
    return endpoints.stream()
        .map(
            endpoint ->
                Optional.ofNullable(answers.get(endpoint))
                    .map(node -> member(endpoint.name(), node, active))
                    .orElse(inquiry.silence(endpoint).member(endpoint.name(), "", Vote.NON_VOTER)))
        .toList();
  }

  private static Member member(String name, NameNode node, Optional<NameNode> active) {
    if (node.state().isEmpty()) {
      return Member.unheard(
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
    return new Member(name, "", node.state(), node.isActive(), Vote.NON_VOTER, state, lag, detail);
  }

  private static boolean isFarBehind(NameNode node, long lag) {
    return lag > GREATEST_LAG
        || (lag > 0 && node.sinceLastLoadedEdits().compareTo(LONGEST_IDLE) > 0);
  }
}

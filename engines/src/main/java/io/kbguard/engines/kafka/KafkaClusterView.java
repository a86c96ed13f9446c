package io.kbguard.engines.kafka;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.ProbeFailure;
import io.kbguard.ensemble.safety.CurrentCopies;
import io.kbguard.ensemble.safety.Explanations;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.MemberStatus.State;
import io.kbguard.ensemble.safety.MemberStatus.Vote;
import io.kbguard.ensemble.safety.SafetyQuestion;
import io.kbguard.ensemble.safety.Snapshot;
import io.kbguard.ensemble.safety.Snapshot.Status;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Puts together what the nodes have said into one snapshot. */
final class KafkaClusterView {
  private final List<Endpoint> endpoints;
  private final Map<Endpoint, NodeReport> reports;
  private final Function<Endpoint, ProbeFailure> silence;
  private final Optional<MetadataQuorum> quorum;
  private final Optional<Partitions> partitions;
  private final Set<Integer> voters;
  private final List<Integer> listed;
  private final NodeIds ids;

  KafkaClusterView(
      List<Endpoint> endpoints,
      Map<Endpoint, NodeReport> reports,
      Function<Endpoint, ProbeFailure> silence,
      Optional<MetadataQuorum> quorum,
      Optional<Partitions> partitions) {
    this.endpoints = endpoints;
    this.reports = reports;
    this.silence = silence;
    this.quorum = quorum;
    this.partitions = partitions;
    voters = quorum.map(each -> each.offsets().keySet()).orElse(Set.of());
    listed = List.copyOf(Sets.union(voters, partitions.map(Partitions::ids).orElse(Set.of())));
    Map<Endpoint, Integer> told = new HashMap<>();
    reports.forEach((endpoint, report) -> report.id().ifPresent(id -> told.put(endpoint, id)));
    ids =
        new NodeIds(
            endpoints,
            told,
            reports.values().stream().flatMap(each -> each.registered().stream()).toList(),
            listed);
    // A controller before Kafka 3.7 tells no id, but is one of the voters.
    for (Endpoint each : ids.unknown()) {
      if (report(each).filter(report -> !report.isBroker()).isPresent()) {
        voters.stream().filter(ids::isVacant).findFirst().ifPresent(id -> ids.assign(each, id));
      }
    }
  }

  private Optional<NodeReport> report(Endpoint endpoint) {
    return Optional.ofNullable(reports.get(endpoint));
  }

  Snapshot snapshot() {
    List<MemberStatus> members =
        Stream.concat(
                endpoints.stream().map(this::member),
                listed.stream()
                    .filter(
                        id -> ids.isVacant(id) && (voters.contains(id) || ids.unknown().isEmpty()))
                    .map(this::withoutEndpoint))
            .toList();
    long clusters =
        reports.values().stream()
            .map(NodeReport::clusterId)
            .filter(id -> !id.isEmpty())
            .distinct()
            .count();
    if (clusters > 1) {
      return Snapshot.of(members, Status.SPLIT, "its nodes have different cluster ids", copies());
    }
    boolean led = quorum.isPresent() || partitions.isPresent();
    Set<String> caughtUp =
        endpoints.stream()
            .filter(
                each ->
                    reports.containsKey(each) && ids.of(each).filter(this::hasCaughtUp).isPresent())
            .map(Endpoint::name)
            .collect(Collectors.toSet());
    return Snapshot.of(
        members,
        led ? Status.LED : Status.NO_LEADER,
        led ? "" : "no controller is active",
        quorum.isPresent()
            ? new SafetyQuestion[] {
              new ControllerMajority(caughtUp, quorum.get().isDynamic()), copies()
            }
            : new SafetyQuestion[] {copies()});
  }

  /**
   * A controller has no client port, so a person may leave it out. Its leader then speaks for it.
   */
  private MemberStatus withoutEndpoint(int id) {
    MemberStatus member =
        ProbeFailure.ONLY_LISTED.member(ids.nameOf(id), String.valueOf(id), voteOf(id));
    return hasCaughtUp(id) && !silentEndpointMayBeIt()
        ? member.with(State.SERVING, "by the word of the quorum's leader")
        : member;
  }

  private boolean silentEndpointMayBeIt() {
    return !ids.unknown().stream().allMatch(reports::containsKey);
  }

  private boolean hasCaughtUp(int id) {
    return voters.contains(id) && quorum.filter(each -> each.lagOf(id) == 0).isPresent();
  }

  private Vote voteOf(int id) {
    return voters.contains(id) ? Vote.VOTER : Vote.NON_VOTER;
  }

  private MemberStatus member(Endpoint endpoint) {
    Optional<Integer> id = ids.of(endpoint);
    String text = id.map(String::valueOf).orElse("");
    boolean led = quorum.isPresent() || partitions.isPresent();
    Vote vote = led ? id.map(this::voteOf).orElse(Vote.NON_VOTER) : Vote.UNKNOWN;
    if (report(endpoint).isEmpty()) {
      return silence.apply(endpoint).member(endpoint.name(), text, vote);
    }
    boolean isBroker = report(endpoint).orElseThrow().isBroker();
    Optional<Long> lag =
        id.filter(voters::contains).flatMap(each -> quorum.map(known -> known.lagOf(each)));
    MemberStatus member =
        new MemberStatus(
            endpoint.name(),
            text,
            isBroker ? (vote == Vote.VOTER ? "broker,controller" : "broker") : "controller",
            id.isPresent() && id.equals(quorum.map(MetadataQuorum::leader)),
            vote,
            State.SERVING,
            lag.map(OptionalLong::of).orElse(OptionalLong.empty()),
            "");
    if (!led) {
      return member.with(State.NOT_SERVING, "it reaches no active controller");
    }
    if (isBroker
        && partitions.isPresent()
        && id.filter(partitions.get().brokers()::contains).isEmpty()) {
      return member.with(State.NOT_SERVING, "it is fenced");
    }
    if (lag.orElse(0L) > 0) {
      return member.with(State.LAGGING, "it is behind in the metadata log");
    }
    long outOfSync = id.flatMap(each -> partitions.map(all -> all.outOfSync(each))).orElse(0L);
    return outOfSync == 0
        ? member
        : member.with(
            State.LAGGING, "it is out of sync for " + Explanations.count(outOfSync, "partition"));
  }

  private SafetyQuestion copies() {
    Set<String> brokers =
        Endpoint.names(
            endpoints.stream()
                .filter(
                    each ->
                        report(each)
                            .map(NodeReport::isBroker)
                            .orElseGet(() -> ids.of(each).filter(voters::contains).isEmpty()))
                .toList());
    if (partitions.isEmpty() && quorum.isPresent()) {
      return new UnknownPartitions(brokers);
    }
    Multiset<CurrentCopies.Placement> placements = HashMultiset.create();
    partitions.ifPresent(
        all ->
            all.layouts()
                .forEachEntry((layout, count) -> placements.add(placement(layout), count)));
    return new CurrentCopies("partition", placements, brokers);
  }

  /** A replica on a broker that nobody stands for may lie on any endpoint whose id is unknown. */
  private CurrentCopies.Placement placement(Partitions.Layout layout) {
    Set<String> holders =
        layout.replicas().stream().map(ids::nameOf).collect(Collectors.toCollection(HashSet::new));
    if (layout.replicas().stream().anyMatch(ids::isVacant)) {
      holders.addAll(Endpoint.names(ids.unknown()));
    }
    return new CurrentCopies.Placement(
        holders,
        layout.inSync().stream().map(ids::nameOf).collect(Collectors.toSet()),
        layout.replicas().size(),
        layout.minimum(),
        CurrentCopies.Kind.REPLICATED);
  }
}

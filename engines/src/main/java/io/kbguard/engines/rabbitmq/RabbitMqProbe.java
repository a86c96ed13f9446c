package io.kbguard.engines.rabbitmq;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.MemberEntry;
import io.kbguard.ensemble.probe.MemberMatching;
import io.kbguard.ensemble.probe.MemberReports;
import io.kbguard.ensemble.probe.ProbeFailure;
import io.kbguard.ensemble.probe.ProbeHttp;
import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.probe.ProbeRun;
import io.kbguard.ensemble.safety.CurrentCopies;
import io.kbguard.ensemble.safety.Majority;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.MemberStatus.State;
import io.kbguard.ensemble.safety.MemberStatus.Vote;
import io.kbguard.ensemble.safety.Snapshot;
import io.kbguard.ensemble.safety.Snapshot.Status;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Asks each node for its cluster and its quorum-critical queues, and one for all the queues. */
final class RabbitMqProbe {
  static final int AMQP_PORT = 5672;
  private static final int AMQPS_PORT = 5671;
  private static final int TO_MANAGEMENT = 10_000;

  private final MemberReports<NodeReport> reports;
  private final Optional<NodeReport> view;
  private final MemberMatching matching;
  private final Map<String, String> names = new HashMap<>();

  private RabbitMqProbe(MemberReports<NodeReport> reports) {
    this.reports = reports;
    view =
        reports.all().stream()
            .max(
                Comparator.comparingLong(NodeReport::running)
                    .thenComparingInt(each -> each.nodes().size()));
    matching =
        reports.matching(
            view.stream()
                .flatMap(each -> each.nodes().stream())
                .map(each -> each.path("name").asString(""))
                .map(
                    name ->
                        new MemberEntry(
                            name,
                            name,
                            Vote.VOTER,
                            List.of(name.substring(name.indexOf('@') + 1)),
                            List.of()))
                .toList(),
            NodeReport::name);
    for (Endpoint each : reports.endpoints()) {
      matching.memberEntry(each).ifPresent(entry -> names.put(entry.id(), each.name()));
    }
  }

  static Snapshot ask(ProbeRequest request) throws InterruptedException {
    ProbeHttp.WARM_UP.ensureDone();
    try (ProbeRun run = new ProbeRun(request.timeout())) {
      Set<Endpoint> greeted = ConcurrentHashMap.newKeySet();
      MemberReports<NodeReport> reports =
          MemberReports.start(
              run,
              request.members(),
              endpoint -> {
                NodeReport.greet(run, management(endpoint));
                greeted.add(endpoint);
                return () -> NodeReport.read(run, management(endpoint));
              });
      run.await(() -> run.isIdle() || (run.hasUsed(0.5) && !reports.all().isEmpty()));
      Optional<NodeReport> best = new RabbitMqProbe(reports).view;
      MemberReports<JsonNode> queues =
          MemberReports.start(
              run,
              reports.where(each -> best.equals(Optional.of(each))),
              endpoint -> () -> NodeReport.queues(run, management(endpoint)));
      run.awaitAll();
      Optional<JsonNode> listed = queues.all().stream().findFirst();
      List<Endpoint> waiting =
          request.members().stream()
              .filter(each -> greeted.contains(each) && run.failure(each).isEmpty())
              .toList();
      return listed.isEmpty() && !waiting.isEmpty() && run.hasUsed(1)
          ? unfinished(reports, waiting)
          : new RabbitMqProbe(reports).snapshot(listed);
    }
  }

  /** Some nodes answer, and have not told of the cluster in time. */
  private static Snapshot unfinished(MemberReports<NodeReport> reports, List<Endpoint> waiting) {
    boolean oneHangs = reports.endpoints().stream().anyMatch(each -> !waiting.contains(each));
    List<MemberStatus> members = new ArrayList<>();
    for (Endpoint each : reports.endpoints()) {
      ProbeFailure failure = waiting.contains(each) ? ProbeFailure.TOO_SLOW : reports.silence(each);
      MemberStatus member = failure.member(each.name(), "", Vote.UNKNOWN);
      members.add(oneHangs && waiting.contains(each) ? member.with(State.SERVING, "") : member);
    }
    return Snapshot.of(members, Status.LED, "", new HangingNode());
  }

  /** AMQP tells nothing of the cluster, so its usual ports stand for the management's. */
  private static Endpoint management(Endpoint node) {
    return !node.isForwarded() && (node.port() == AMQP_PORT || node.port() == AMQPS_PORT)
        ? node.forwardedFrom(node.host(), node.port() + TO_MANAGEMENT)
        : node;
  }

  private Snapshot snapshot(Optional<JsonNode> queues) {
    List<MemberStatus> members = reports.members(matching, this::member);
    Multiset<CurrentCopies.Placement> placements = HashMultiset.create();
    queues.stream()
        .flatMap(JsonNode::valueStream)
        .filter(
            each ->
                each.path("durable").asBoolean(true) && !each.path("exclusive").asBoolean(false))
        .forEach(each -> placements.add(placement(each)));
    String trouble = trouble(queues.isPresent());
    return Snapshot.of(
            members,
            isSplit() ? Status.SPLIT : trouble.isEmpty() ? Status.LED : Status.NO_LEADER,
            trouble,
            new CurrentCopies("queue", placements, Set.copyOf(names.values())),
            critical(queues),
            new Majority())
        .withAlarm(alarm());
  }

  private boolean isSplit() {
    return view.isPresent()
        && reports.all().stream()
            .anyMatch(
                each ->
                    each.nodes().stream().anyMatch(node -> !node.path("partitions").isEmpty())
                        || (view.get().node(each.name()).isEmpty()
                            && each.nodes().size() >= view.get().nodes().size()));
  }

  private String trouble(boolean queuesAreKnown) {
    if (isSplit()) {
      return "its nodes report a network partition, or form two clusters";
    }
    if (view.filter(each -> 2 * each.running() > each.nodes().size()).isEmpty()) {
      return "no majority of its nodes runs";
    }
    return queuesAreKnown ? "" : "no node has listed the queues";
  }

  private Optional<String> alarm() {
    return Stream.of("mem_alarm", "disk_free_alarm")
        .filter(
            alarm ->
                view.stream()
                    .flatMap(each -> each.nodes().stream())
                    .anyMatch(node -> node.path(alarm).asBoolean(false)))
        .map(alarm -> "RabbitMQ has raised its " + alarm)
        .findFirst();
  }

  private MemberStatus member(Endpoint endpoint, NodeReport own) {
    MemberStatus member =
        new MemberStatus(
            endpoint.name(),
            own.name(),
            "node",
            false,
            matching.vote(endpoint),
            State.SERVING,
            OptionalLong.empty(),
            "");
    Optional<JsonNode> seen = view.flatMap(each -> each.node(own.name()));
    if (seen.isEmpty()) {
      return member.asStray("it is not in the others' cluster");
    }
    if (seen.get().path("being_drained").asBoolean(false)) {
      return member.with(State.NOT_SERVING, "it is in maintenance mode");
    }
    return seen.get().path("running").asBoolean(false)
        ? member
        : member.with(State.NOT_SERVING, "the other nodes do not reach it");
  }

  private Set<String> members(JsonNode nodes) {
    return (nodes.isArray() ? nodes.valueStream() : Stream.of(nodes))
        .flatMap(each -> each.stringValueOpt().stream())
        .map(node -> names.getOrDefault(node, node))
        .collect(Collectors.toSet());
  }

  /** A quorum queue or a stream has members. A classic queue has a node, and may have mirrors. */
  private CurrentCopies.Placement placement(JsonNode queue) {
    Set<String> voters = members(queue.path("members"));
    if (!voters.isEmpty()) {
      Set<String> online = queue.path("online").isArray() ? members(queue.path("online")) : voters;
      return new CurrentCopies.Placement(
          voters, online, voters.size(), voters.size() / 2 + 1, CurrentCopies.Kind.VOTING);
    }
    Set<String> home = members(queue.path("node"));
    Set<String> holders = Sets.union(home, members(queue.path("slave_nodes")));
    return new CurrentCopies.Placement(
        holders,
        Sets.union(home, members(queue.path("synchronised_slave_nodes"))),
        holders.size(),
        1,
        queue.path("messages").asLong(1) == 0
            ? CurrentCopies.Kind.EMPTY
            : CurrentCopies.Kind.REPLICATED);
  }

  /**
   * The check also names a queue of one or two members when all is well, and a queue whose replica
   * on that very node is the one that is out.
   */
  private QuorumCritical critical(Optional<JsonNode> queues) {
    Map<List<String>, JsonNode> byName = new HashMap<>();
    queues.stream()
        .flatMap(JsonNode::valueStream)
        .forEach(
            each ->
                byName.put(
                    List.of(each.path("vhost").asString(""), each.path("name").asString("")),
                    each));
    Map<String, Long> counts = new HashMap<>();
    for (Endpoint node : reports.endpoints()) {
      counts.put(
          node.name(),
          reports.of(node).stream()
              .flatMap(own -> own.critical().stream())
              .flatMap(name -> Stream.ofNullable(byName.get(name)))
              .map(this::placement)
              .filter(each -> each.copies() > 2 && each.current().contains(node.name()))
              .count());
    }
    return new QuorumCritical(counts);
  }
}

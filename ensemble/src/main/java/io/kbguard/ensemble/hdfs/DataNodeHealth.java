package io.kbguard.ensemble.hdfs;

import static java.util.Objects.requireNonNull;

import io.kbguard.ensemble.Tls;
import io.kbguard.ensemble.probe.Inquiry;
import io.kbguard.ensemble.probe.Seat;
import io.kbguard.ensemble.probe.Seating;
import io.kbguard.ensemble.probe.Silence;
import io.kbguard.ensemble.probe.UnusableReply;
import io.kbguard.ensemble.safety.Endpoint;
import io.kbguard.ensemble.safety.Member;
import io.kbguard.ensemble.safety.Member.State;
import io.kbguard.ensemble.safety.Member.Vote;
import io.kbguard.ensemble.safety.Probe;
import io.kbguard.ensemble.safety.Snapshot;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/**
 * Asks the active NameNode about its DataNodes. The endpoints are not dialled: they only give the
 * NameNode's entries their names. With no endpoint, each is called by its {@code host:port}.
 */
public final class DataNodeHealth implements Probe {
  private static final String REPLICATION = "dfs.replication";
  private static final String HEARTBEAT = "dfs.heartbeat.interval";
  private static final Pattern INTERVAL = Pattern.compile("(\\d{1,9})(ms|s|m)?");
  private static final int MISSED_HEARTBEATS = 3;
  private static final Silence UNREPORTED =
      new Silence(State.SILENT, "there is no single active NameNode to report on it");
  private static final Silence UNREGISTERED =
      new Silence(State.NOT_SERVING, "it has not registered with the NameNode");

  private final List<Endpoint> nameNodes;
  private final Optional<Tls> tls;
  private final boolean locatesBlocks;

  /** {@code locatesBlocks} also asks where each block lies, which walks the whole namespace. */
  public DataNodeHealth(List<Endpoint> nameNodes, Optional<Tls> tls, boolean locatesBlocks) {
    this.locatesBlocks = locatesBlocks;
    this.nameNodes = List.copyOf(nameNodes);
    this.tls = tls;
  }

  @Override
  public Snapshot.DataNodes ask(List<Endpoint> endpoints, Duration time)
      throws InterruptedException {
    try (Inquiry inquiry = new Inquiry(time)) {
      NameNodes asked = new NameNodes(inquiry, nameNodes, tls, REPLICATION, HEARTBEAT);
      AtomicReference<@Nullable BlockReport> report = new AtomicReference<>();
      if (locatesBlocks) {
        inquiry.start(() -> locateBlocks(inquiry, asked, report));
      }
      inquiry.awaitAll();
      List<Member> answers = asked.members();
      try {
        Optional<NameNode> active = asked.active();
        return active.isPresent()
            ? seenBy(active.get(), endpoints, answers, Optional.ofNullable(report.get()))
            : unreported(endpoints, answers);
      } catch (UnusableReply | JacksonException | NumberFormatException unreadable) {
        return unreported(endpoints, answers);
      }
    }
  }

  private void locateBlocks(
      Inquiry inquiry, NameNodes asked, AtomicReference<@Nullable BlockReport> report)
      throws InterruptedException {
    inquiry.await(() -> asked.activeEndpoint().isPresent() || asked.allHeard());
    Optional<Endpoint> active = asked.activeEndpoint();
    try {
      if (active.isPresent()) {
        report.set(BlockReport.read(new Web(inquiry, active.get(), tls)));
      }
    } catch (IOException | RuntimeException e) {
      // The snapshot says that the blocks' places are unknown.
    }
  }

  private static Snapshot.DataNodes unreported(List<Endpoint> endpoints, List<Member> nameNodes) {
    return new Snapshot.DataNodes(
        endpoints.stream().map(each -> unheard(each, UNREPORTED, "", Vote.UNKNOWN)).toList(),
        nameNodes,
        Optional.empty());
  }

  private static Member unheard(Endpoint endpoint, Silence ifRunning, String id, Vote vote) {
    return (endpoint.host().isEmpty() ? Silence.NO_POD : ifRunning)
        .member(endpoint.name(), id, vote);
  }

  private static Snapshot.DataNodes seenBy(
      NameNode active,
      List<Endpoint> endpoints,
      List<Member> nameNodes,
      Optional<BlockReport> report)
      throws UnusableReply {
    Map<Seat, DataNode> nodes = new LinkedHashMap<>();
    DataNode.listedBy(active).forEach(node -> nodes.putIfAbsent(node.seat(), node));
    Seating seating = new Seating(endpoints, List.copyOf(nodes.keySet()), Map.of());
    Duration longestSilence = heartbeat(active).multipliedBy(MISSED_HEARTBEATS);
    List<Member> members = new ArrayList<>();
    Map<String, DataNode> named = new HashMap<>();
    for (Endpoint endpoint : endpoints) {
      Optional<DataNode> node = seating.seat(endpoint).map(nodes::get);
      node.ifPresent(found -> named.put(endpoint.name(), found));
      if (node.isEmpty()) {
        members.add(unheard(endpoint, UNREGISTERED, "", Vote.UNLISTED));
      } else if (endpoint.host().isEmpty()) {
        members.add(Silence.NO_POD.member(endpoint.name(), node.get().address(), Vote.NON_VOTER));
      } else {
        members.add(node.get().member(endpoint.name(), longestSilence));
      }
    }
    // The NameNode remembers a node until its own restart. One that is gone for good is no member.
    seating.vacant().stream()
        .map(seat -> requireNonNull(nodes.get(seat)))
        .filter(node -> node.live() || (endpoints.isEmpty() && node.inService()))
        .sorted(Comparator.comparing(DataNode::address))
        .forEach(
            node -> {
              named.put(node.address(), node);
              members.add(node.member(node.address(), longestSilence));
            });
    named.values().removeIf(node -> !node.live());
    Map<String, String> namesByAddress = new HashMap<>();
    named.forEach((name, node) -> namesByAddress.put(node.transferAddress(), name));
    Snapshot.Blocks blocks =
        new Snapshot.Blocks(
            Integer.parseInt(active.settings().getOrDefault(REPLICATION, "3")),
            active.inSafeMode(),
            active.missingBlocks(),
            active.lowRedundancy(),
            bytes(named, "used"),
            bytes(named, "remaining"),
            report.map(each -> each.placements(namesByAddress)));
    return new Snapshot.DataNodes(List.copyOf(members), nameNodes, Optional.of(blocks));
  }

  private static Map<String, Long> bytes(Map<String, DataNode> nodes, String field) {
    return nodes.entrySet().stream()
        .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, e -> e.getValue().number(field)));
  }

  /** Returns at least a second, since the NameNode tells silence in whole seconds. */
  private static Duration heartbeat(NameNode active) {
    Matcher interval = INTERVAL.matcher(active.settings().getOrDefault(HEARTBEAT, ""));
    if (!interval.matches()) {
      return Duration.ofSeconds(3);
    }
    long number = Long.parseLong(interval.group(1));
    long seconds =
        switch (Objects.requireNonNullElse(interval.group(2), "s")) {
          case "ms" -> number / 1000;
          case "m" -> number * 60;
          default -> number;
        };
    return Duration.ofSeconds(Math.max(1, seconds));
  }
}

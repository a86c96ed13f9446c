package io.kbguard.engines.hdfs;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.MemberEntry;
import io.kbguard.ensemble.probe.MemberMatching;
import io.kbguard.ensemble.probe.ProbeFailure;
import io.kbguard.ensemble.probe.ProbeHttp;
import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.probe.ProbeRun;
import io.kbguard.ensemble.probe.UnusableReplyException;
import io.kbguard.ensemble.safety.DataCopies;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.MemberStatus.State;
import io.kbguard.ensemble.safety.MemberStatus.Vote;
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
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/**
 * Asks the active NameNode about its DataNodes. The endpoints are not dialled: they only give the
 * NameNode's entries their names. With no endpoint, each is called by its {@code host:port}.
 */
final class DataNodeProbe {
  private static final String REPLICATION = "dfs.replication";
  private static final String HEARTBEAT = "dfs.heartbeat.interval";
  private static final Pattern INTERVAL = Pattern.compile("(\\d{1,9})(ms|s|m)?");
  private static final int USUAL_REPLICATION = 3;
  private static final int MISSED_HEARTBEATS = 3;
  private static final ProbeFailure UNREPORTED =
      new ProbeFailure(State.SILENT, "there is no single active NameNode to report on it");
  private static final ProbeFailure UNREGISTERED =
      new ProbeFailure(State.NOT_SERVING, "it has not registered with the NameNode");

  /** The members, and the entries of those whose copies the NameNode counts, by name. */
  private record DataNodeList(List<MemberStatus> members, Map<String, DataNodeReport> live) {}

  private DataNodeProbe() {}

  static Snapshot ask(ProbeRequest request) throws InterruptedException {
    ProbeHttp.WARM_UP.ensureDone();
    try (ProbeRun run = new ProbeRun(request.timeout())) {
      NameNodeReports asked =
          new NameNodeReports(run, request.coordinators(), REPLICATION, HEARTBEAT);
      AtomicReference<@Nullable BlockReport> report = new AtomicReference<>();
      run.start(() -> locateBlocks(run, asked, request).ifPresent(report::set));
      run.awaitAll();
      return asked
          .active()
          .flatMap(
              active ->
                  list(active, request.members())
                      .map(
                          listing ->
                              asked.snapshot(
                                  listing.members(),
                                  new SafeMode(active.inSafeMode()),
                                  copies(active, listing, Optional.ofNullable(report.get())))))
          .orElseGet(() -> unreported(asked, request.members()))
          .from(new Snapshot.Source("NameNode", asked.members()));
    }
  }

  /** This walks the whole namespace, so it is done only for data that nobody will hand over. */
  private static Optional<BlockReport> locateBlocks(
      ProbeRun run, NameNodeReports asked, ProbeRequest request) throws InterruptedException {
    run.await(() -> asked.activeEndpoint().isPresent() || asked.allHeard());
    Optional<Endpoint> active = asked.activeEndpoint();
    boolean discards =
        !request.wiped().isEmpty()
            || asked.active().flatMap(node -> list(node, request.members())).stream()
                .flatMap(listing -> listing.members().stream())
                .anyMatch(member -> !member.serves() && request.leaving().contains(member.name()));
    try {
      return discards && active.isPresent()
          ? Optional.of(BlockReport.read(new HadoopHttp(run, active.get())))
          : Optional.empty();
    } catch (IOException | RuntimeException e) {
      return Optional.empty();
    }
  }

  private static Snapshot unreported(NameNodeReports asked, List<Endpoint> endpoints) {
    List<MemberStatus> members =
        endpoints.stream().map(each -> unheard(each, UNREPORTED, "", Vote.UNKNOWN)).toList();
    return asked.active().isEmpty()
        ? asked.snapshot(members, new NoActiveNameNode())
        : Snapshot.of(
            members,
            Snapshot.Status.NO_LEADER,
            "the active NameNode's list of DataNodes cannot be read",
            new NoActiveNameNode());
  }

  private static DataCopies copies(
      NameNodeReport active, DataNodeList listing, Optional<BlockReport> report) {
    Map<String, String> namesByAddress = new HashMap<>();
    Map<String, DataCopies.DiskUsage> disks = new HashMap<>();
    listing
        .live()
        .forEach(
            (name, node) -> {
              namesByAddress.put(node.transferAddress(), name);
              disks.put(
                  name, new DataCopies.DiskUsage(node.number("used"), node.number("remaining")));
            });
    return new DataCopies(
        "DataNode",
        "block",
        Objects.requireNonNullElse(
            Ints.tryParse(active.settings().getOrDefault(REPLICATION, "")), USUAL_REPLICATION),
        active.missingBlocks(),
        active.lowRedundancy(),
        disks,
        report.map(each -> each.placements(namesByAddress)));
  }

  private static Optional<DataNodeList> list(NameNodeReport active, List<Endpoint> endpoints) {
    try {
      return Optional.of(match(active, endpoints));
    } catch (UnusableReplyException | JacksonException | NumberFormatException unreadable) {
      return Optional.empty();
    }
  }

  private static MemberStatus unheard(
      Endpoint endpoint, ProbeFailure ifRunning, String id, Vote vote) {
    return (endpoint.host().isEmpty() ? ProbeFailure.NO_POD : ifRunning)
        .member(endpoint.name(), id, vote);
  }

  private static DataNodeList match(NameNodeReport active, List<Endpoint> endpoints)
      throws UnusableReplyException {
    Map<MemberEntry, DataNodeReport> nodes = new LinkedHashMap<>();
    DataNodeReport.listedBy(active).forEach(node -> nodes.putIfAbsent(node.memberEntry(), node));
    MemberMatching matching = new MemberMatching(endpoints, List.copyOf(nodes.keySet()), Map.of());
    Duration longestSilence = heartbeat(active).multipliedBy(MISSED_HEARTBEATS);
    List<MemberStatus> members = new ArrayList<>();
    Map<String, DataNodeReport> named = new HashMap<>();
    for (Endpoint endpoint : endpoints) {
      Optional<DataNodeReport> node = matching.memberEntry(endpoint).map(nodes::get);
      node.ifPresent(found -> named.put(endpoint.name(), found));
      if (node.isEmpty()) {
        members.add(unheard(endpoint, UNREGISTERED, "", Vote.UNLISTED));
      } else if (endpoint.host().isEmpty()) {
        members.add(
            ProbeFailure.NO_POD.member(endpoint.name(), node.get().address(), Vote.NON_VOTER));
      } else {
        members.add(node.get().member(endpoint.name(), longestSilence));
      }
    }
    // The NameNode remembers a node until its own restart. One that is gone for good is no member.
    matching.unmatched().stream()
        .map(listed -> requireNonNull(nodes.get(listed)))
        .filter(node -> node.live() || (endpoints.isEmpty() && node.inService()))
        .sorted(Comparator.comparing(DataNodeReport::address))
        .forEach(
            node -> {
              named.put(node.address(), node);
              members.add(node.member(node.address(), longestSilence));
            });
    named.values().removeIf(node -> !node.live());
    return new DataNodeList(List.copyOf(members), named);
  }

  /** Returns at least a second, since the NameNode tells silence in whole seconds. */
  private static Duration heartbeat(NameNodeReport active) {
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

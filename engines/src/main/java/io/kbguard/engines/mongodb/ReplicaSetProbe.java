package io.kbguard.engines.mongodb;

import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.MemberMatching;
import io.kbguard.ensemble.probe.MemberReports;
import io.kbguard.ensemble.probe.ProbeFailure;
import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.probe.ProbeRun;
import io.kbguard.ensemble.safety.Failover;
import io.kbguard.ensemble.safety.Majority;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.MemberStatus.State;
import io.kbguard.ensemble.safety.MemberStatus.Vote;
import io.kbguard.ensemble.safety.SafetyQuestion;
import io.kbguard.ensemble.safety.Snapshot;
import io.kbguard.ensemble.safety.Snapshot.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** Asks each member for its role and its last write, and the primary for the list of voters. */
final class ReplicaSetProbe {
  private final MemberReports<MemberReport> reports;
  private final List<MemberReport> primaries;
  private final Optional<MemberReport> primary;
  private final MemberMatching matching;

  private ReplicaSetProbe(MemberReports<MemberReport> reports) {
    this.reports = reports;
    primaries =
        reports.primaries(
            MemberReport::isPrimary,
            each -> reports.all().stream().anyMatch(other -> other.follows(each)));
    primary = primaries.stream().filter(each -> primaries.size() == 1).findFirst();
    matching =
        reports.matching(primary.map(MemberReport::entries).orElse(List.of()), MemberReport::me);
  }

  static Snapshot ask(ProbeRequest request) throws InterruptedException {
    MongoConnection.WARM_UP.ensureDone();
    try (ProbeRun run = new ProbeRun(request.timeout())) {
      MemberReports<MemberReport> reports =
          MemberReports.start(
              run,
              request.members(),
              endpoint -> {
                MongoConnection server = new MongoConnection(run, endpoint);
                return () -> MemberReport.read(server);
              },
              MemberReport::trails);
      MemberReports<Optional<ShardCatalog>> catalogs =
          MemberReports.start(
              run,
              request.coordinators(),
              endpoint -> () -> ShardCatalog.read(new MongoConnection(run, endpoint)));
      run.awaitAll();
      return new ReplicaSetProbe(reports).snapshot(catalogs);
    }
  }

  private Snapshot snapshot(MemberReports<Optional<ShardCatalog>> catalogs) {
    // Only the primary needs the login. Without its list, the others' word would mislead.
    Optional<ProbeFailure> refusal =
        reports.endpoints().stream()
            .map(reports::silence)
            .filter(ProbeFailure::isRefusedLogin)
            .findFirst();
    if (refusal.isPresent()) {
      return Snapshot.ofVoters(
          reports.endpoints().stream()
              .map(each -> refusal.get().member(each.name(), "", Vote.UNKNOWN))
              .toList(),
          Status.NO_LEADER,
          "");
    }
    List<SafetyQuestion> questions =
        new ArrayList<>(List.of(new Majority(), new Failover("voter", barred())));
    if (!catalogs.endpoints().isEmpty()) {
      questions.add(
          new ShardRemoval(
              catalogs.all().stream()
                  .flatMap(Optional::stream)
                  .findFirst()
                  .map(catalog -> catalog.dataOf(this::isOwnHosts))));
    }
    return Snapshot.of(
        reports.members(matching, this::member),
        primary.isPresent() ? Status.LED : primaries.isEmpty() ? Status.NO_LEADER : Status.SPLIT,
        primary.isPresent()
            ? ""
            : (primaries.isEmpty() ? "no" : "more than one") + " member is the primary",
        questions.toArray(SafetyQuestion[]::new));
  }

  /** Whether a text of the form {@code SET/HOST:PORT,...} names this replica set. */
  private boolean isOwnHosts(String hosts) {
    List<String> words = Splitter.onPattern("[/,:]").splitToList(hosts);
    return reports.all().stream().anyMatch(each -> each.setName().equals(words.get(0)))
        || (reports.all().isEmpty()
            && reports.endpoints().stream()
                .anyMatch(each -> words.stream().anyMatch(each::isListedAs)));
  }

  private MemberStatus member(Endpoint endpoint, MemberReport own) {
    String role = own.isPrimary() ? "primary" : own.isArbiter() ? "arbiter" : "secondary";
    MemberStatus member =
        new MemberStatus(
            endpoint.name(),
            own.me(),
            role,
            own.isPrimary(),
            matching.vote(endpoint),
            State.SERVING,
            OptionalLong.empty(),
            "");
    if (own.isPrimary()) {
      return primaries.contains(own)
          ? member
          : member.asStray("it is a primary that nobody follows");
    }
    if (!own.isSecondary() && !own.isArbiter()) {
      return member.with(State.NOT_SERVING, "it is starting, recovering or not in the set");
    }
    return primary.filter(own::follows).isPresent()
        ? member
        : member.with(State.NOT_SERVING, "it does not see the primary");
  }

  private Map<String, Failover.Bar> barred() {
    return Maps.toMap(
        Endpoint.names(
            reports.where(
                own ->
                    own.isArbiter()
                        || primary.filter(each -> !each.mayElect(own.me())).isPresent())),
        name -> new Failover.Bar("has the priority 0", true));
  }
}

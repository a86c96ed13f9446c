package io.kbguard.cluster.audit;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.audit.AuditItem.Level;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.kubeblocks.KubeBlocksMetadata;
import io.kbguard.cluster.status.Observation;
import io.kbguard.ensemble.UnknownEngine;
import io.kbguard.ensemble.join.JoiningPod;
import io.kbguard.ensemble.probe.ProbeFailure;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.MemberStatus.State;
import io.kbguard.ensemble.safety.MemberStatus.Vote;
import io.kbguard.ensemble.safety.Snapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds what is wrong with the members of an ensemble. */
final class MemberAudit {
  private static final int USUAL_VOTERS = 3;
  private static final int MOST_NAMED = 5;

  private final Ensemble ensemble;
  private final EnsembleStatus status;
  private final ScalingProgress scale;
  private final Set<String> neighbours;
  private final GracePeriod grace;
  private final ObjectReference subject;
  private final AuditedEngine engine;
  private final boolean changing;

  /** {@code neighbours} are the pods of all the Cluster's Components. */
  MemberAudit(
      Observation observation, ScalingProgress scale, Set<String> neighbours, GracePeriod grace) {
    ensemble = observation.ensemble();
    this.status = observation.status();
    this.scale = scale;
    this.neighbours = neighbours;
    this.grace = grace;
    subject = ObjectReference.of(ensemble.owner());
    engine = AuditedEngine.of(status.engine());
    changing =
        grace.isRecent(Api.createdAt(ensemble.workload()))
            || ensemble.pods().keySet().stream().anyMatch(name -> pod(name).isSettling());
  }

  List<AuditItem> items() {
    List<MemberStatus> out = own().filter(this::isOut).toList();
    List<AuditItem> items = new ArrayList<>();
    if (status.engine().equals(UnknownEngine.INSTANCE)) {
      return unprobed(out).stream().toList();
    }
    if (status.isUnreached()) {
      items.addAll(unreached(out));
    } else if (status.isUnfinished()) {
      items.add(unfinished());
    } else if (status.snapshot().status() == Snapshot.Status.SPLIT) {
      items.add(split());
    } else if (status.failuresTolerated().orElse(0) < 0) {
      items.add(noQuorum(out));
    } else {
      degraded(out).ifPresent(items::add);
      unpromoted().ifPresent(items::add);
    }
    if (!status.isUnreached()
        && !status.isUnfinished()
        && status.members().stream().anyMatch(this::isNotAsked)) {
      items.add(unfinished());
    }
    alarm().ifPresent(items::add);
    strays().ifPresent(items::add);
    orphans().ifPresent(items::add);
    return items;
  }

  /** Returns the members that should be serving now. Those that join or leave are judged apart. */
  private Stream<MemberStatus> own() {
    List<String> joiners = scale.joiners();
    return status.members().stream()
        .filter(member -> ensemble.wanted().contains(member.name()))
        .filter(member -> !joiners.contains(member.name()))
        .filter(member -> !scale.leaving().contains(member.name()));
  }

  private boolean isOut(MemberStatus member) {
    return status.isUnreached()
        ? !pod(member.name()).isReady()
        : !member.serves() && member.state() != State.STRAY && !status.isUnknown(member);
  }

  private boolean isNotAsked(MemberStatus member) {
    return ProbeFailure.isNotAsked(member) && status.isUnknown(member);
  }

  private AuditItem unfinished() {
    List<MemberStatus> unasked = status.members().stream().filter(this::isNotAsked).toList();
    return unasked.isEmpty()
        ? AuditItem.unchecked(
            subject, "its members answered too slowly to be judged", "raise --probe-timeout")
        : AuditItem.unchecked(
                subject,
                "kbguard could not ask "
                    + each(unasked, member -> "(" + ProbeFailure.causeOf(member) + ")"),
                "try again, or audit from inside the cluster")
            .about(names(unasked));
  }

  /** With no probe, only the pods' roles and readiness tell. */
  private Optional<AuditItem> unprobed(List<MemberStatus> out) {
    if (out.isEmpty()) {
      return Optional.empty();
    }
    return own().noneMatch(MemberStatus::serves) || status.failuresTolerated().orElse(0) < 0
        ? Optional.of(noQuorum(out))
        : degraded(out);
  }

  private Optional<AuditItem> alarm() {
    return status
        .snapshot()
        .alarm()
        .map(
            text ->
                AuditItem.of(
                    subject,
                    "alarm",
                    Level.ERROR,
                    text + ", and refuses writes",
                    engine.alarmAdvice()));
  }

  private PodStatus pod(String name) {
    return PodStatus.of(ensemble, name, grace);
  }

  /** Pods are created in turn, so one that is missing may be waiting for another. */
  private boolean isSettling(MemberStatus member) {
    PodStatus pod = pod(member.name());
    return pod.exists() ? pod.isSettling() : changing;
  }

  private List<AuditItem> unreached(List<MemberStatus> out) {
    if (!out.isEmpty() && out.size() == own().count()) {
      return List.of(noQuorum(out));
    }
    if (own().allMatch(this::isSettling)) {
      return List.of(AuditItem.underWay(subject, "its pods are starting, and none answers yet"));
    }
    AuditItem blind =
        AuditItem.unchecked(
            subject,
            "its members could not be asked: "
                + status.snapshot().presumed().orElse("none answers, though some pods are Ready"),
            "let kbguard reach the pods' client port. From outside the cluster, that takes the"
                + " permission to create pods/portforward");
    boolean lost =
        status.snapshot().presumed().isPresent() && status.failuresTolerated().orElse(0) < 0;
    Optional<AuditItem> seen = lost && !out.isEmpty() ? Optional.of(noQuorum(out)) : degraded(out);
    return Stream.concat(Stream.of(blind), seen.stream()).toList();
  }

  private AuditItem split() {
    List<String> leaders = names(status.members().stream().filter(MemberStatus::leads).toList());
    return AuditItem.of(
            subject,
            "split",
            Level.ERROR,
            "the ensemble is split: " + status.snapshot().detail(),
            "stop the clients' writes, and decide which side holds the data before any restart")
        .about(leaders);
  }

  private AuditItem noQuorum(List<MemberStatus> out) {
    // A member that answers, and has no leader, is only the victim of those that do not.
    List<MemberStatus> absent = out.stream().filter(member -> !member.state().answered()).toList();
    if (changing && absent.stream().allMatch(this::isSettling) && isStarting()) {
      return AuditItem.underWay(subject, "it does not serve while its pods are starting");
    }
    List<MemberStatus> culprits = absent.isEmpty() ? out : absent;
    return AuditItem.of(
            subject,
            "no-quorum",
            Level.ERROR,
            outage() + (culprits.isEmpty() ? "" : ": " + ailments(culprits)),
            "bring the members back with their volumes; " + more())
        .about(names(culprits));
  }

  /** Whether all its pods are new, and none shows that it has served or crashed since. */
  private boolean isStarting() {
    return ensemble.pods().keySet().stream().map(this::pod).allMatch(PodStatus::isStarting);
  }

  private String outage() {
    return status
        .outage()
        .filter(cause -> !status.isUnreached())
        .orElse("too few of its pods are Ready for it to serve");
  }

  private Optional<AuditItem> degraded(List<MemberStatus> out) {
    List<MemberStatus> sick = out.stream().filter(member -> !isSettling(member)).toList();
    if (sick.isEmpty()) {
      return out.isEmpty()
          ? Optional.empty()
          : Optional.of(
              AuditItem.underWay(subject, "restarting: " + String.join(", ", names(out))));
    }
    return Optional.of(weakened("degraded", sick, ailments(sick), "repair the member; " + more()));
  }

  private Optional<AuditItem> strays() {
    List<MemberStatus> strays =
        status.ownMembers().stream().filter(member -> member.state() == State.STRAY).toList();
    return Optional.of(strays)
        .filter(list -> !list.isEmpty())
        .map(
            list ->
                AuditItem.of(
                        subject,
                        "stray",
                        Level.ERROR,
                        each(list, member -> "runs a cluster of its own (" + member.detail() + ")"),
                        hasMajority()
                            ? "what clients write to it is not in the ensemble. Save that if it"
                                + " matters, then rebuild the member with an empty volume"
                            : "no side has a majority of the pods. Find out which holds the data,"
                                + " and rebuild nothing until then")
                    .about(names(list)));
  }

  private boolean hasMajority() {
    return 2 * own().filter(member -> member.serves() && member.vote() != Vote.UNLISTED).count()
        > own().count();
  }

  private Optional<AuditItem> unpromoted() {
    List<MemberStatus> idle =
        own()
            .filter(member -> member.serves() && !isSettling(member) && lacksVote(member))
            .toList();
    if (idle.isEmpty() || engine.promotionByHand().isEmpty()) {
      return Optional.empty();
    }
    String text =
        each(
            idle,
            member ->
                member.vote() == Vote.UNLISTED
                    ? "serves, but is not in the member list"
                    : "has no vote, and no join is pending that would give it one");
    String help = engine.promotionByHand().orElseThrow() + "; ";
    return Optional.of(
        AuditItem.of(subject, "unpromoted", Level.WARNING, text, help + more()).about(names(idle)));
  }

  private boolean lacksVote(MemberStatus member) {
    // An addon may keep members without a vote on purpose, once there are voters enough.
    long voters = status.members().stream().filter(each -> each.vote() == Vote.VOTER).count();
    boolean intended =
        engine.hasLastingNonVoters()
            && !ensemble.profile().roles(false).isEmpty()
            && (voters >= USUAL_VOTERS || ensemble.wanted().size() < USUAL_VOTERS);
    return member.vote() == Vote.UNLISTED || (member.vote() == Vote.NON_VOTER && !intended);
  }

  private Optional<AuditItem> orphans() {
    List<MemberStatus> orphans =
        status.members().stream()
            .filter(member -> !neighbours.contains(JoiningPod.nameIn(member.name())))
            .filter(member -> !scale.unwritten().contains(JoiningPod.nameIn(member.name())))
            .toList();
    // An entry may stand for a pod that did not answer, under another name.
    if (own().anyMatch(member -> member.vote() == Vote.UNLISTED && !member.state().answered())) {
      return Optional.empty();
    }
    // A list that nobody votes by may hold members of other Clusters, and those that have left.
    if (orphans.isEmpty() || !status.engine().hasVoters()) {
      return Optional.empty();
    }
    String text =
        each(orphans, member -> "(id " + member.id() + ") is in the member list, but has no pod");
    return Optional.of(
        weakened(
            "orphan",
            orphans,
            text,
            "take it off the engine's list, or scale out to give it a pod"));
  }

  /** A fault that costs a member is an error once the next failure would stop the ensemble. */
  private AuditItem weakened(String check, List<MemberStatus> members, String text, String help) {
    boolean known =
        !status.isUnreached()
            && status.failuresTolerated().orElse(-1) >= 0
            && status.members().stream().noneMatch(this::isNotAsked);
    boolean counts =
        (!status.engine().hasVoters() && status.snapshot().presumed().isEmpty())
            || members.stream().anyMatch(member -> member.vote() == Vote.VOTER);
    boolean fragile = known && counts && status.failuresTolerated().orElse(0) == 0;
    return AuditItem.of(
            subject,
            check,
            fragile ? Level.ERROR : Level.WARNING,
            text + (fragile ? "; one more failure stops the ensemble" : ""),
            help)
        .about(names(members));
  }

  private String ailments(List<MemberStatus> members) {
    return each(
        members,
        member -> "does not serve (" + pod(member.name()).trouble().orElse(member.detail()) + ")");
  }

  private static String each(List<MemberStatus> members, Function<MemberStatus, String> predicate) {
    return members.stream()
            .limit(MOST_NAMED)
            .map(member -> member.name() + " " + predicate.apply(member))
            .collect(Collectors.joining("; "))
        + (members.size() > MOST_NAMED ? "; and " + (members.size() - MOST_NAMED) + " more" : "");
  }

  private static List<String> names(List<MemberStatus> members) {
    return members.stream().map(MemberStatus::name).toList();
  }

  private String more() {
    return "`kbguard check %s -n %s` shows all members"
        .formatted(
            KubeBlocksMetadata.label(ensemble.owner(), KubeBlocksMetadata.CLUSTER_LABEL),
            subject.namespace());
  }
}

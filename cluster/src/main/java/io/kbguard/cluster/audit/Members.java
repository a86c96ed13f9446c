package io.kbguard.cluster.audit;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.audit.Item.Level;
import io.kbguard.cluster.guard.Health;
import io.kbguard.cluster.guard.Inspected;
import io.kbguard.cluster.guard.Kinds;
import io.kbguard.ensemble.EngineType;
import io.kbguard.ensemble.join.Pod;
import io.kbguard.ensemble.probe.Silence;
import io.kbguard.ensemble.safety.Member;
import io.kbguard.ensemble.safety.Member.State;
import io.kbguard.ensemble.safety.Member.Vote;
import io.kbguard.ensemble.safety.Snapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds what is wrong with the members of an ensemble. */
final class Members {
  private static final int USUAL_VOTERS = 3;
  private static final int MOST_NAMED = 5;

  private final Inspected ensemble;
  private final Health health;
  private final Scale scale;
  private final Set<String> neighbours;
  private final Patience patience;
  private final Subject subject;
  private final boolean changing;

  /** {@code neighbours} are the pods of all the Cluster's Components. */
  Members(Inspected ensemble, Scale scale, Set<String> neighbours, Patience patience) {
    this.ensemble = ensemble;
    this.health = ensemble.health();
    this.scale = scale;
    this.neighbours = neighbours;
    this.patience = patience;
    subject = Subject.of(ensemble.component());
    changing =
        patience.isRecent(Api.createdAt(ensemble.workload()))
            || ensemble.pods().keySet().stream().anyMatch(name -> pod(name).isSettling());
  }

  List<Item> items() {
    List<Member> out = own().filter(this::isOut).toList();
    List<Item> items = new ArrayList<>();
    if (health.engine() == EngineType.OTHER) {
      return unprobed(out).stream().toList();
    }
    if (health.isUnreached()) {
      items.addAll(unreached(out));
    } else if (health.isUnfinished()) {
      items.add(unfinished());
    } else if (isSplit()) {
      items.add(split());
    } else if (health.bears().orElse(0) < 0) {
      items.add(noQuorum(out));
    } else {
      degraded(out).ifPresent(items::add);
      unpromoted().ifPresent(items::add);
    }
    if (!health.isUnreached()
        && !health.isUnfinished()
        && health.members().stream().anyMatch(this::isNotAsked)) {
      items.add(unfinished());
    }
    alarm().ifPresent(items::add);
    strays().ifPresent(items::add);
    orphans().ifPresent(items::add);
    return items;
  }

  /** Returns the members that should be serving now. Those that join or leave are judged apart. */
  private Stream<Member> own() {
    List<String> joiners = scale.joiners();
    return health.members().stream()
        .filter(member -> ensemble.wanted().contains(member.name()))
        .filter(member -> !joiners.contains(member.name()))
        .filter(member -> !scale.leaving().contains(member.name()));
  }

  private boolean isOut(Member member) {
    return health.isUnreached()
        ? !pod(member.name()).isReady()
        : !member.serves() && member.state() != State.STRAY && !health.isUnknown(member);
  }

  private boolean isNotAsked(Member member) {
    return Silence.isNotAsked(member) && health.isUnknown(member);
  }

  private Item unfinished() {
    List<Member> unasked = health.members().stream().filter(this::isNotAsked).toList();
    return unasked.isEmpty()
        ? Item.unchecked(
            subject, "its members answered too slowly to be judged", "raise --probe-timeout")
        : Item.unchecked(
                subject,
                "kbguard could not ask "
                    + each(unasked, member -> "(" + Silence.causeOf(member) + ")"),
                "try again, or audit from inside the cluster")
            .about(names(unasked));
  }

  /** With no probe, only the pods' roles and readiness tell. */
  private Optional<Item> unprobed(List<Member> out) {
    if (out.isEmpty()) {
      return Optional.empty();
    }
    return own().noneMatch(Member::serves) || health.bears().orElse(0) < 0
        ? Optional.of(noQuorum(out))
        : degraded(out);
  }

  private Optional<Item> alarm() {
    return health
        .situation()
        .snapshot()
        .alarm()
        .map(
            text ->
                Item.of(
                    subject,
                    "alarm",
                    Level.ERROR,
                    text + ", and refuses writes",
                    "mend the cause, such as a full quota, and run `etcdctl alarm disarm`"));
  }

  private PodState pod(String name) {
    return PodState.of(ensemble, name, patience);
  }

  /** Pods are created in turn, so one that is missing may be waiting for another. */
  private boolean isSettling(Member member) {
    PodState pod = pod(member.name());
    return pod.exists() ? pod.isSettling() : changing;
  }

  private List<Item> unreached(List<Member> out) {
    if (!out.isEmpty() && out.size() == own().count()) {
      return List.of(noQuorum(out));
    }
    if (own().allMatch(this::isSettling)) {
      return List.of(Item.underWay(subject, "its pods are starting, and none answers yet"));
    }
    Item blind =
        Item.unchecked(
            subject,
            "its members could not be asked: "
                + health.presumed().orElse("none answers, though some pods are Ready"),
            "let kbguard reach the pods' client port. From outside the cluster, that takes the"
                + " permission to create pods/portforward");
    boolean lost = health.presumed().isPresent() && health.bears().orElse(0) < 0;
    Optional<Item> seen = lost && !out.isEmpty() ? Optional.of(noQuorum(out)) : degraded(out);
    return Stream.concat(Stream.of(blind), seen.stream()).toList();
  }

  private boolean isSplit() {
    Snapshot snapshot = health.situation().snapshot();
    return snapshot instanceof Snapshot.Quorum quorum
        ? quorum.status() == Snapshot.Quorum.Status.SPLIT
        : snapshot.members().stream().filter(Member::leads).count() > 1;
  }

  private Item split() {
    List<String> leaders = names(health.members().stream().filter(Member::leads).toList());
    String evidence =
        health.situation().snapshot() instanceof Snapshot.Quorum quorum
            ? quorum.detail()
            : String.join(" and ", leaders) + " are all active";
    return Item.of(
            subject,
            "split",
            Level.ERROR,
            "the ensemble is split: " + evidence,
            "stop the clients' writes, and decide which side holds the data before any restart")
        .about(leaders);
  }

  private Item noQuorum(List<Member> out) {
    // A member that answers, and has no leader, is only the victim of those that do not.
    List<Member> absent = out.stream().filter(member -> !member.state().answered()).toList();
    if (changing && absent.stream().allMatch(this::isSettling) && isStarting()) {
      return Item.underWay(subject, "it does not serve while its pods are starting");
    }
    List<Member> culprits = absent.isEmpty() ? out : absent;
    return Item.of(
            subject,
            "no-quorum",
            Level.ERROR,
            outage() + (culprits.isEmpty() ? "" : ": " + ailments(culprits)),
            "bring the members back with their volumes; " + more())
        .about(names(culprits));
  }

  /** Whether all its pods are new, and none shows that it has served or crashed since. */
  private boolean isStarting() {
    return ensemble.pods().keySet().stream().map(this::pod).allMatch(PodState::isStarting);
  }

  private String outage() {
    Snapshot snapshot = health.situation().snapshot();
    if (health.isUnreached() || health.presumed().isPresent()) {
      return "too few of its pods are Ready for it to serve";
    }
    if (snapshot instanceof Snapshot.DataNodes nodes) {
      return nodes
          .blocks()
          .map(blocks -> "some blocks may have no copy within reach")
          .orElse("no single NameNode is active");
    }
    return snapshot instanceof Snapshot.Quorum quorum
        ? "the ensemble has no quorum (" + quorum.detail() + ")"
        : "no NameNode is active";
  }

  private Optional<Item> degraded(List<Member> out) {
    List<Member> sick = out.stream().filter(member -> !isSettling(member)).toList();
    if (sick.isEmpty()) {
      return out.isEmpty()
          ? Optional.empty()
          : Optional.of(Item.underWay(subject, "restarting: " + String.join(", ", names(out))));
    }
    return Optional.of(weakened("degraded", sick, ailments(sick), "repair the member; " + more()));
  }

  private Optional<Item> strays() {
    List<Member> strays =
        health.members().stream().filter(member -> member.state() == State.STRAY).toList();
    return Optional.of(strays)
        .filter(list -> !list.isEmpty())
        .map(
            list ->
                Item.of(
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

  private Optional<Item> unpromoted() {
    List<Member> idle =
        own()
            .filter(member -> member.serves() && !isSettling(member) && lacksVote(member))
            .toList();
    if (idle.isEmpty()) {
      return Optional.empty();
    }
    String text =
        each(
            idle,
            member ->
                member.vote() == Vote.UNLISTED
                    ? "serves, but is not in the member list"
                    : "has no vote, and no join is pending that would give it one");
    String help =
        health.engine() == EngineType.ETCD
            ? "run `etcdctl member promote ID` on a voter; "
            : "add it as a participant, with `reconfig -add` in zkCli.sh; ";
    return Optional.of(
        Item.of(subject, "unpromoted", Level.WARNING, text, help + more()).about(names(idle)));
  }

  private boolean lacksVote(Member member) {
    if (health.engine() != EngineType.ETCD && health.engine() != EngineType.ZOOKEEPER) {
      return false;
    }
    // An addon may keep ZooKeeper observers on purpose, once there are voters enough.
    long voters = health.members().stream().filter(each -> each.vote() == Vote.VOTER).count();
    boolean intended =
        health.engine() == EngineType.ZOOKEEPER
            && ensemble.keepsNonVoters()
            && (voters >= USUAL_VOTERS || ensemble.wanted().size() < USUAL_VOTERS);
    return member.vote() == Vote.UNLISTED || (member.vote() == Vote.NON_VOTER && !intended);
  }

  private Optional<Item> orphans() {
    List<Member> orphans =
        health.members().stream()
            .filter(member -> !neighbours.contains(Pod.nameIn(member.name())))
            .filter(member -> !scale.unwritten().contains(Pod.nameIn(member.name())))
            .toList();
    // An entry may stand for a pod that did not answer, under another name.
    if (own().anyMatch(member -> member.vote() == Vote.UNLISTED && !member.state().answered())) {
      return Optional.empty();
    }
    // The NameNode also lists the DataNodes of other Clusters, and those that have just left.
    if (orphans.isEmpty() || !health.engine().votes()) {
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
  private Item weakened(String check, List<Member> members, String text, String help) {
    boolean known =
        !health.isUnreached()
            && health.bears().orElse(-1) >= 0
            && health.members().stream().noneMatch(this::isNotAsked);
    boolean counts =
        (!health.engine().votes() && health.presumed().isEmpty())
            || members.stream().anyMatch(member -> member.vote() == Vote.VOTER);
    boolean fragile = known && counts && health.bears().orElse(0) == 0;
    return Item.of(
            subject,
            check,
            fragile ? Level.ERROR : Level.WARNING,
            text + (fragile ? "; one more failure stops the ensemble" : ""),
            help)
        .about(names(members));
  }

  private String ailments(List<Member> members) {
    return each(
        members,
        member -> "does not serve (" + pod(member.name()).trouble().orElse(member.detail()) + ")");
  }

  private static String each(List<Member> members, Function<Member, String> predicate) {
    return members.stream()
            .limit(MOST_NAMED)
            .map(member -> member.name() + " " + predicate.apply(member))
            .collect(Collectors.joining("; "))
        + (members.size() > MOST_NAMED ? "; and " + (members.size() - MOST_NAMED) + " more" : "");
  }

  private static List<String> names(List<Member> members) {
    return members.stream().map(Member::name).toList();
  }

  private String more() {
    return "`kbguard check %s -n %s` shows all members"
        .formatted(Kinds.label(ensemble.component(), Kinds.CLUSTER_LABEL), subject.namespace());
  }
}

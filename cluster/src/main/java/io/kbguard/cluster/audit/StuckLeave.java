package io.kbguard.cluster.audit;

import io.kbguard.cluster.guard.Health;
import io.kbguard.cluster.guard.Inspected;
import io.kbguard.ensemble.safety.Member;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.Reason;
import io.kbguard.ensemble.safety.Safety;
import io.kbguard.ensemble.safety.Situation;
import io.kbguard.ensemble.safety.Snapshot;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Finds a scale-in that does not end, and its cause. */
final class StuckLeave {
  private final Inspected ensemble;
  private final Scale scale;
  private final Patience patience;
  private final Subject subject;

  StuckLeave(Inspected ensemble, Scale scale, Patience patience) {
    this.ensemble = ensemble;
    this.scale = scale;
    this.patience = patience;
    subject = Subject.of(ensemble.component());
  }

  Optional<Item> item() {
    if (scale.leaving().isEmpty()) {
      return Optional.empty();
    }
    Item underWay = Item.underWay(subject, "leaving: " + String.join(", ", scale.leaving()));
    if (patience.isRecent(scale.asked())) {
      return Optional.of(underWay);
    }
    Optional<Cause> cause =
        absentMember().or(() -> Cause.noQuorum(ensemble.health())).or(this::nowhereToCopy);
    if (cause.isPresent()) {
      return Optional.of(stuck(Item.Level.ERROR, cause.get()));
    }
    if (ensemble.health().members().stream().noneMatch(this::isDecommissioning)) {
      return Optional.of(
          stuck(Item.Level.ERROR, Cause.unknown("KubeBlocks has not let them go", subject)));
    }
    return Optional.of(
        patience.forCopying().isRecent(scale.asked())
            ? underWay
            : stuck(
                Item.Level.WARNING,
                new Cause(
                    "unknown",
                    "decommissioning has not finished, and the cause is unknown",
                    "it may still be copying. Else `hdfs fsck / -openforwrite` shows open files,"
                        + " and files with more copies than there will be DataNodes")));
  }

  private Optional<Cause> absentMember() {
    return scale.leaving().stream()
        .filter(name -> ensemble.leaveStalls().containsKey(name) && isAbsent(name))
        .findFirst()
        .map(
            name -> {
              PodState pod = PodState.of(ensemble, name, patience);
              return new Cause(
                  pod.exists() ? (serves(name) ? "precondition" : "member-down") : "no-pod",
                  "memberLeave stalls for %s, since %s%s"
                      .formatted(
                          name,
                          ensemble.leaveStalls().get(name),
                          pod.trouble().map(text -> " (" + text + ")").orElse("")),
                  "bring the pod back, or see \"A leave that stalls\" in kbguard's runbook");
            });
  }

  private boolean serves(String name) {
    return ensemble.health().members().stream()
        .anyMatch(member -> member.name().equals(name) && member.serves());
  }

  /** Silence says nothing of one member when the audit reaches none. */
  private boolean isAbsent(String name) {
    Health health = ensemble.health();
    return !health.isUnreached() || health.situation().unready().contains(name);
  }

  private boolean isDecommissioning(Member member) {
    return scale.leaving().contains(member.name())
        && member.role().equals("decommission in progress");
  }

  /** Asks what the guards would have said, had the DataNodes not begun to leave. */
  private Optional<Cause> nowhereToCopy() {
    Situation now = ensemble.health().situation();
    if (!(now.snapshot() instanceof Snapshot.DataNodes nodes) || !nodes.answered()) {
      return Optional.empty();
    }
    List<Member> members =
        nodes.members().stream()
            .map(each -> isDecommissioning(each) ? inService(each) : each)
            .toList();
    Situation before =
        new Situation(
            new Snapshot.DataNodes(members, nodes.nameNodes(), nodes.blocks()),
            now.traits(),
            now.unready(),
            Set.of(),
            now.unjoined(),
            now.leaderless());
    return Safety.judge(
            before, Plan.of("decommissioning", Plan.Kind.ROUTINE).removing(scale.leaving()))
        .denial()
        // That is a danger, and no cause of a stall.
        .filter(denial -> denial.reason() != Reason.LAST_COPY)
        .map(denial -> new Cause(denial.reason().id(), denial.finding(), denial.advice()));
  }

  private static Member inService(Member member) {
    return Member.unheard(member.name(), member.id(), member.vote(), Member.State.SERVING, "");
  }

  private Item stuck(Item.Level level, Cause cause) {
    return cause.item(
        subject, "stuck-leave", level, "the leave of", scale.leaving(), scale.asked());
  }
}

package io.kbguard.ensemble.safety;

import com.google.common.collect.Sets;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What follows when several members of an ensemble are away together, as in the drain or the loss
 * of a node. It has no arithmetic of its own: each answer comes from {@link Safety#judge}.
 */
public final class Absences {
  /** No wait lifts these while every member is well. The others may only need a moment. */
  private static final Set<DenialReason> LASTING =
      EnumSet.of(DenialReason.QUORUM, DenialReason.BLOCKED_COMMITS);

  private Absences() {}

  /**
   * Says why an ensemble that works would stop if some pods failed at once, if it would.
   *
   * @param action a noun for the message
   */
  public static Optional<String> outage(EnsembleStatus status, String action, Set<String> lost) {
    Set<String> away = Sets.union(lost, status.going());
    Verdict verdict =
        Safety.judge(
            status.withGoing(Set.of()),
            Plan.of(action, Plan.Kind.EVICTION).stopping(away, away.size()));
    if (!verdict.allowed()) {
      return verdict.denial().map(Verdict.Denial::finding);
    }
    if (status.where(each -> each.serves() && !away.contains(each.name())).isEmpty()) {
      return Optional.of(action + " would leave no working member");
    }
    return Optional.of(action + " would take a member that it cannot spare")
        .filter(text -> verdict.outage());
  }

  /**
   * Whether a plan that is refused now stays refused, even if every member recovers that can.
   *
   * @param gone the pods that are away, or will be, and cannot come back
   */
  public static boolean neverPasses(EnsembleStatus status, Plan plan, Set<String> gone) {
    Set<String> ailing =
        status.where(each -> !each.serves() && !status.neverJoined(each)).stream()
            .map(MemberStatus::name)
            .collect(Collectors.toSet());
    Set<String> recovering = Sets.difference(ailing, gone);
    // One that was down before anyone let it go holds up less than one that is awaited.
    Set<String> going = Sets.difference(gone, Sets.difference(ailing, status.going()));
    Optional<Verdict.Denial> denial =
        Safety.judge(recovered(status, recovering, going), plan).denial();
    if (denial.isEmpty() || !status.snapshot().isLed()) {
      return false;
    }
    if (Safety.judge(recovered(status, ailing, Set.of()), plan).allowed()) {
      return true;
    }
    // The refusal rests on more than the members' states, and any recovery may change that.
    return recovering.isEmpty()
        && (!Collections.disjoint(ailing, gone) || LASTING.contains(denial.get().reason()));
  }

  private static EnsembleStatus recovered(
      EnsembleStatus status, Set<String> members, Set<String> going) {
    return new EnsembleStatus(
        status.name(),
        status.engine(),
        status.snapshot().withRecovered(members),
        status.membership(),
        Sets.difference(status.unready(), members),
        going,
        status.unjoined(),
        status.leaderless());
  }
}

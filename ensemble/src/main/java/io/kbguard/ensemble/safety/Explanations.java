package io.kbguard.ensemble.safety;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The wording that all safety questions share. */
public final class Explanations {
  private static final int MOST_NAMED = 5;

  private Explanations() {}

  public static String names(List<MemberStatus> members) {
    return some(members.stream().map(MemberStatus::name).toList(), ", ");
  }

  /** Says what is the matter with each member, and says it once for those that share it. */
  public static String ailments(List<MemberStatus> members) {
    Map<String, List<MemberStatus>> alike =
        members.stream()
            .collect(
                Collectors.groupingBy(
                    Explanations::ailment, LinkedHashMap::new, Collectors.toList()));
    return some(
        alike.entrySet().stream()
            .map(
                each ->
                    (each.getValue().size() > 1 ? "each of " : "")
                        + names(each.getValue())
                        + " "
                        + each.getKey())
            .toList(),
        "; ");
  }

  public static String count(long number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }

  static Verdict cure(Plan plan, EnsembleStatus status) {
    return Verdict.warn(
        "%s is allowed as a possible repair of %s, not Ready; a healthy member is replaced only when that is safe"
            .formatted(plan.action(), some(status.unready().stream().sorted().toList(), ", ")));
  }

  public static Verdict electing(Plan plan, String state) {
    return Verdict.deny(
        DenialReason.ELECTING,
        plan.action() + " must wait while " + state,
        "An election may be under way: retry in " + EnsembleStatus.ELECTION.toSeconds() + " s");
  }

  /** Refuses a plan for the lack of some members, which are sick or else cleared to go. */
  public static Verdict shortOf(
      List<MemberStatus> lacking, DenialReason reason, String finding, String otherwise) {
    if (lacking.isEmpty()) {
      return Verdict.deny(reason, finding, otherwise);
    }
    List<MemberStatus> sick = lacking.stream().filter(member -> !member.serves()).toList();
    String text = finding + ": " + ailments(lacking);
    if (sick.isEmpty()) {
      return Verdict.deny(DenialReason.BUSY, text, "Retry when " + names(lacking) + " is back");
    }
    boolean catchingUp =
        sick.stream().allMatch(member -> member.state() == MemberStatus.State.LAGGING);
    return Verdict.deny(
        reason,
        text,
        catchingUp
            ? "Wait for " + names(sick) + " to catch up"
            : "Repair " + names(sick) + " first");
  }

  static Verdict restoration(Plan plan) {
    return Verdict.warn(
        plan.action() + " takes every member: only a backup or the kept volumes hold the data");
  }

  static Verdict everyVolume(Plan plan, List<MemberStatus> members) {
    return Verdict.deny(
        DenialReason.LAST_COPY,
        plan.action() + " would destroy the volumes of every member: " + names(members),
        plan.kind() == Plan.Kind.REBUILD
            ? "Name a backup in backupName, or add a member and let it catch up first"
            : "Keep one member, or use a Stop request to shut it down");
  }

  /** Refuses a switchover, and names the members that could take the lead. */
  public static Verdict noCandidate(Plan plan, String why, List<MemberStatus> fit) {
    return Verdict.deny(
        DenialReason.CANDIDATE,
        plan.action() + " cannot succeed: " + why,
        fit.isEmpty()
            ? "No member qualifies: repair or add one first"
            : "Choose one that qualifies: " + names(fit));
  }

  /** Lets a refused roll pass if it may be the revert of a bad one. */
  public static Verdict unlessCure(Verdict verdict, Plan plan, EnsembleStatus status) {
    return !verdict.allowed() && status.mayCure(plan) ? cure(plan, status) : verdict;
  }

  private static String ailment(MemberStatus member) {
    String state =
        switch (member.state()) {
          case SERVING -> "is going down for another request";
          case LAGGING -> "has not caught up";
          case NOT_SERVING -> "is not serving";
          case STRAY -> "belongs to another cluster";
          case DOWN -> "is down";
          case SILENT -> "does not answer";
        };
    boolean plain = member.serves() || member.detail().isEmpty();
    return state + (plain ? "" : " (" + member.detail() + ")");
  }

  private static String some(List<String> parts, String separator) {
    String shown = parts.stream().limit(MOST_NAMED).collect(Collectors.joining(separator));
    return parts.size() > MOST_NAMED
        ? shown + " and " + (parts.size() - MOST_NAMED) + " more"
        : shown;
  }

  /** Returns, for example, "1 of 3 voters, 2 needed". */
  static String tally(int serving, int listed, String noun, int needed) {
    return "%d of %s, %d needed".formatted(Math.max(0, serving), count(listed, noun), needed);
  }
}

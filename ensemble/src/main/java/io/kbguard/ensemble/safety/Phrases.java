package io.kbguard.ensemble.safety;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The wording that the rules of all engines share. */
final class Phrases {
  private static final int MOST_NAMED = 5;

  private Phrases() {}

  static String names(List<Member> members) {
    return some(members.stream().map(Member::name).toList(), ", ");
  }

  /** Says what is the matter with each member, and says it once for those that share it. */
  static String ailments(List<Member> members) {
    Map<String, List<Member>> alike =
        members.stream()
            .collect(
                Collectors.groupingBy(Phrases::ailment, LinkedHashMap::new, Collectors.toList()));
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

  static String count(long number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }

  static Judgement cure(Plan plan, Situation situation) {
    return Judgement.warn(
        "%s is allowed as a possible repair of %s, not Ready; a healthy member is replaced only when that is safe"
            .formatted(plan.action(), some(situation.unready().stream().sorted().toList(), ", ")));
  }

  static Judgement fixedMembers(Plan plan) {
    return Judgement.deny(
        Reason.FIXED_MEMBERS,
        plan.action()
            + " cannot change the members: they are fixed in the NameNodes'"
            + " dfs.namenode.shared.edits.dir",
        "Change that setting first, with the NameNodes stopped");
  }

  static Judgement electing(Plan plan, String state) {
    return Judgement.deny(
        Reason.ELECTING,
        plan.action() + " must wait while " + state,
        "An election may be under way: retry in " + Situation.ELECTION.toSeconds() + " s");
  }

  /** Refuses a plan for the lack of some members, which are sick or else cleared to go. */
  static Judgement shortOf(List<Member> lacking, Reason reason, String finding, String otherwise) {
    if (lacking.isEmpty()) {
      return Judgement.deny(reason, finding, otherwise);
    }
    List<Member> sick = lacking.stream().filter(member -> !member.serves()).toList();
    String text = finding + ": " + ailments(lacking);
    if (sick.isEmpty()) {
      return Judgement.deny(Reason.BUSY, text, "Retry when " + names(lacking) + " is back");
    }
    boolean catchingUp = sick.stream().allMatch(member -> member.state() == Member.State.LAGGING);
    return Judgement.deny(
        reason,
        text,
        catchingUp
            ? "Wait for " + names(sick) + " to catch up"
            : "Repair " + names(sick) + " first");
  }

  private static String ailment(Member member) {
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
}

package io.kbguard.rules.membership;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.engine.DetectedEngine;
import io.kbguard.rules.engine.EngineTerm;
import io.kbguard.rules.engine.EngineVocabulary;
import io.kbguard.rules.engine.MemberExclusion;
import io.kbguard.rules.engine.PeerTemplates;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.pod.EntryPoint;
import io.kbguard.rules.pod.EntryPoints;
import io.kbguard.rules.pod.ScriptFindings;
import io.kbguard.rules.shell.trace.TraceStep;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A membership action whose lasting effect the opposite direction does not match. */
public final class UnpairedMembership implements Rule.OfDefinitions {
  private static final Pattern VOTERS =
      Pattern.compile(
          "(?i)quorum[._]voters|\\b(static|fixed)\\b.{0,40}\\b(quorum|voters?|members)");
  private static final Pattern ADDS_VOTER =
      Pattern.compile(
          "(?i)\\b(member|peer|voter)[ _-]add\\b|\\badd[ _-](member|peer|voter)\\b|"
              + EngineTerm.ADDS_VOTER.regex());

  private static final List<MemberExclusion> EXCLUSIONS =
      Stream.concat(
              EngineVocabulary.all().flatMap(engine -> engine.exclusions().stream()),
              Stream.of(
                  MemberExclusion.of(
                      "an exclude list",
                      "(?<![\\w.])[\\w.]{0,30}\\.exclude\\b(?!\\.)|/excludes?\\b",
                      "recommission"),
                  MemberExclusion.of("a cordon", "\\bcordon\\b", "\\buncordon\\b")))
          .toList();

  @Override
  public String id() {
    return "unpaired-membership";
  }

  @Override
  public void check(Definition definition, FindingCollector findings) {
    Optional<EntryPoint> join =
        definition.action("memberJoin").map(each -> EntryPoints.ofAction(definition, each));
    Optional<EntryPoint> leave =
        definition.action("memberLeave").map(each -> EntryPoints.ofAction(definition, each));
    if (!definition.canScale() || definition.hasJoinStep()) {
      return;
    }
    if (leave.isEmpty()) {
      join.ifPresent(entry -> checkLoneJoin(entry, findings));
    } else if (join.isEmpty()) {
      checkLoneLeave(definition, leave.get(), findings);
    }
    leave.ifPresent(entry -> checkExclusions(definition, entry, findings));
  }

  private static void checkLoneJoin(EntryPoint join, FindingCollector findings) {
    if (ActionCommands.refuses(join.trace())) {
      report(
          join,
          "memberJoin refuses a scale-out, but no memberLeave guards a scale-in",
          "a scale-in goes through, and cannot be undone",
          "refuse in memberLeave too, or fix the size with `replicasLimit`",
          findings);
    } else if (join.trace()
        .firstLive(step -> ActionCommands.isWork(step) && ADDS_VOTER.matcher(step.text()).find())
        .isPresent()) {
      report(
          join,
          "memberJoin adds a member to the engine's list, but no memberLeave removes it",
          "after a scale-in the engine still counts the deleted pod, and may lose its quorum",
          "add a memberLeave that removes the member",
          findings);
    }
  }

  private static void checkLoneLeave(
      Definition definition, EntryPoint leave, FindingCollector findings) {
    if (ActionCommands.refuses(leave.trace())) {
      boolean fixedVoters =
          EntryPoints.of(definition).stream()
              .filter(entry -> entry.equals(leave) || entry.trigger() == EntryPoint.Trigger.START)
              .flatMap(entry -> entry.trace().runs().stream())
              .anyMatch(run -> PeerTemplates.find(VOTERS, run.holder()).isPresent());
      if (fixedVoters) {
        report(
            leave,
            "memberLeave refuses to shrink a fixed quorum, but no memberJoin guards a scale-out",
            "a scale-out goes through, adds a pod that the voters do not know, and cannot be"
                + " undone",
            "refuse in memberJoin too, or fix the size with `replicasLimit`",
            findings);
      }
      return;
    }

    boolean inSight =
        EntryPoints.of(definition).stream()
            .filter(entry -> entry.trigger() == EntryPoint.Trigger.START)
            .allMatch(entry -> ActionCommands.isInSight(entry) && !entry.trace().runs().isEmpty());
    if (inSight
        && DetectedEngine.in(definition).isPresent()
        && leave.trace().firstLive(ActionCommands::changes).isPresent()
        && ScriptWaits.startUp(definition).stream().noneMatch(MembershipCommands::addsMember)) {
      DetectedEngine.in(definition)
          .ifPresent(
              found ->
                  report(
                      leave,
                      "memberLeave removes a member of "
                          + found.engine().name()
                          + ", but no memberJoin adds one",
                      "a pod that a scale-out adds never becomes a member",
                      "add a memberJoin, or let the pod add itself when it starts",
                      findings));
    }
  }

  private static void checkExclusions(
      Definition definition, EntryPoint leave, FindingCollector findings) {
    List<EntryPoint> all = EntryPoints.of(definition);
    for (MemberExclusion exclusion : EXCLUSIONS) {
      leave
          .trace()
          .firstLive(step -> sets(step, exclusion))
          .filter(step -> all.stream().noneMatch(entry -> mayLift(exclusion, entry)))
          .ifPresent(
              step ->
                  ScriptFindings.at(
                          findings,
                          Severity.WARNING,
                          step.place(),
                          "memberLeave leaves %s on the member's name, and no memberJoin lifts it",
                          exclusion.name())
                      .effect(
                          "after a scale-in, a scale-out brings back the same name, and that member"
                              + " never serves")
                      .help("lift it in memberJoin, or when the pod starts"));
    }
  }

  private static boolean sets(TraceStep step, MemberExclusion exclusion) {
    boolean acts =
        !step.writes().isEmpty()
            || (ActionCommands.isWork(step) && !step.words().contains("get"))
            || step.program().equals("tee")
            || step.program().equals("sed");
    return acts && exclusion.sets().matcher(step.text() + step.writes()).find();
  }

  /** Outside the leave, any mention of the mark is taken to lift it. */
  private static boolean mayLift(MemberExclusion exclusion, EntryPoint entry) {
    Predicate<TraceStep> lifts =
        entry.isAction("memberLeave")
            ? step ->
                step.failureEffect() != TraceStep.FailureEffect.DETACHED
                    && exclusion.lifts().matcher(step.text()).find()
            : step ->
                exclusion.lifts().matcher(step.text()).find()
                    || exclusion.sets().matcher(step.text()).find();
    return !ActionCommands.hasItsScripts(entry) || entry.trace().firstLive(lifts).isPresent();
  }

  private static void report(
      EntryPoint action, String message, String effect, String cure, FindingCollector findings) {
    findings.warning(action.node(), "%s", message).effect(effect).help(cure);
  }
}

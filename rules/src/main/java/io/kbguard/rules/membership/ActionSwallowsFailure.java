package io.kbguard.rules.membership;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.pod.EntryPoint;
import io.kbguard.rules.pod.EntryPointRule;
import io.kbguard.rules.pod.ScriptFindings;
import io.kbguard.rules.shell.trace.CachedPredicate;
import io.kbguard.rules.shell.trace.Trace;
import io.kbguard.rules.shell.trace.TraceStep;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** An action that reports success although its work has failed, or was never done. */
public final class ActionSwallowsFailure implements EntryPointRule {
  private static final Set<String> IDLE = Set.of("true", "exit", "return", "set", "sleep", "test");
  private static final Set<String> MAY_BE_IDLE =
      Set.of(
          "postProvision",
          "accountProvision",
          "dataDump",
          "dataLoad",
          "job",
          "prepareData",
          "preDelete");
  private static final Set<String> JUDGES =
      Set.of("grep", "egrep", "fgrep", "jq", "awk", "false", "wait", "eval", "xargs");
  private static final Pattern LOGGER = Pattern.compile("(?i)log|err|warn|info|echo");
  private static final Pattern NO_MESSAGE = Pattern.compile("\\$\\{?\\w+|^\\S+");
  private static final Map<String, String> EFFECTS =
      Map.of(
          "memberJoin",
          "the pod counts as a member although it has not joined, and nothing retries",
          "memberLeave",
          "the pod is deleted while the engine still counts it",
          "switchover",
          "the switchover is reported as done while the leader has not moved",
          "postProvision",
          "the Component counts as set up although it is not, and nothing retries",
          "accountProvision",
          "the account counts as created although it is not, and nothing retries",
          "dataDump",
          "the new replica starts with partial data",
          "dataLoad",
          "the new replica starts with partial data",
          "shardAdd",
          "the shard counts as added although it is not, and nothing retries",
          "shardRemove",
          "the shard is deleted while the engine still uses it");
  private static final Pattern COMPLAINT =
      Pattern.compile(
          "(?i)\\b(fail(ed|ure|s)?|error|unable to|could not|cannot|timed out|(un|not |no"
              + " )(reachable|available))\\b");
  private static final Pattern EXCUSE =
      Pattern.compile(
          "(?i)already|not found|no need|nothing to|not a"
              + " member|ignor|retry|best.effort|non-?fatal|clean|not (the |a"
              + " )?(leader|primary|master)|does not exist|no longer");
  private static final Pattern NEEDLESS =
      Pattern.compile("(?i)no need|not (needed|required)|nothing to|no-?op|automatic");
  private static final Pattern SHOWS =
      Pattern.compile("(?i) (list|show|status|info|ping|version)\\b");
  private static final Pattern WARNS = Pattern.compile("(?i)warn");
  private static final Pattern CURL_FAILS =
      Pattern.compile(" (-[a-zA-Z]*f[a-zA-Z]*|--fail\\S*)( |$)");

  private static final Pattern MEMBER = Pattern.compile("KB_(JOIN|LEAVE)_MEMBER_");

  private static final CachedPredicate COMPLAINS =
      new CachedPredicate(ActionSwallowsFailure::complains);

  private record HiddenFailure(Place place, String what, String cure) {}

  @Override
  public String id() {
    return "action-swallows-failure";
  }

  @Override
  public void check(EntryPoint entry, Addon addon, FindingCollector findings) {
    if (entry.isAction("roleProbe")) {
      LeaderByDefault.check(entry, findings);
    }
    boolean job = entry.trigger() == EntryPoint.Trigger.JOB;
    String effect =
        job
            ? "the backup, the restore or the operation is reported as done although it is not"
            : EFFECTS.get(entry.node().key());
    if (effect == null
        || entry.commandLine().isEmpty()
        || !ActionCommands.hasItsScripts(entry)
        || !entry.trace().gaps().isEmpty()) {
      return;
    }

    Stream<HiddenFailure> stray =
        entry.trace().strayReturns().stream()
            .map(
                place ->
                    new HiddenFailure(
                        place,
                        "uses `return` outside a function, so bash runs on after the failure",
                        "use `exit`"));
    Stream.concat(stray, swallowed(entry))
        .forEach(
            fault ->
                ScriptFindings.at(
                        findings,
                        Severity.WARNING,
                        fault.place(),
                        "%s %s",
                        ScriptFindings.script(entry, fault.place()),
                        fault.what())
                    .effect(effect)
                    .help(fault.cure()));
  }

  private static Stream<HiddenFailure> swallowed(EntryPoint entry) {
    Trace trace = entry.trace();
    if (trace.firstLive(step -> isWaitedFor(step) && !isIdle(step)).isEmpty()) {
      // Some actions must merely exist, as a dataDump for the sake of its dataLoad.
      if ((MAY_BE_IDLE.contains(entry.node().key()) && !trace.steps().isEmpty())
          || trace.firstLive(step -> NEEDLESS.matcher(step.text()).find()).isPresent()) {
        return Stream.empty();
      }
      Node last = entry.commandLine().get(entry.commandLine().size() - 1);
      return Stream.of(
          new HiddenFailure(
              trace
                  .firstLive(ActionSwallowsFailure::isWaitedFor)
                  .map(TraceStep::place)
                  .orElse(Place.of(last)),
              "does nothing, and reports success",
              "give it its commands (a wrong path in `.Files.Get` yields no text), or remove the"
                  + " action"));
    }
    // What a backup does besides copying its data may fail, and the copying has a rule of its own.
    if (entry.owner().is(ResourceKind.ACTION_SET)) {
      return Stream.empty();
    }
    List<TraceStep> discarded = trace.blind() ? List.of() : discarded(waitedFor(trace));
    return discarded.isEmpty()
        ? onlyLogged(waitedFor(trace)).stream()
            .map(
                step ->
                    new HiddenFailure(
                        step.place(),
                        "logs a failure, and then reports success",
                        "end that branch with `exit 1`"))
        : discarded.stream().map(ActionSwallowsFailure::unheeded).distinct();
  }

  private static List<TraceStep> waitedFor(Trace trace) {
    return trace.live().filter(ActionSwallowsFailure::isWaitedFor).toList();
  }

  private static boolean isWaitedFor(TraceStep step) {
    return step.failureEffect() != TraceStep.FailureEffect.DETACHED;
  }

  private static boolean isIdle(TraceStep step) {
    return step.followed() || step.isLogging() || (!step.fails() && IDLE.contains(step.program()));
  }

  /** Finds the changes, if neither they nor anything after them can make the action fail. */
  private static List<TraceStep> discarded(List<TraceStep> steps) {
    List<TraceStep> all = steps.stream().filter(ActionCommands::changes).toList();
    List<TraceStep> ofMember =
        all.stream().filter(step -> MEMBER.matcher(step.text()).find()).toList();
    List<TraceStep> changes = ofMember.isEmpty() ? all : ofMember;
    List<TraceStep> work = steps.stream().filter(ActionCommands::isWork).toList();
    if (work.isEmpty()
        || steps.stream()
            .dropWhile(step -> !step.equals((changes.isEmpty() ? work : changes).get(0)))
            .anyMatch(step -> isHeeded(step) && (ofMember.isEmpty() || mayVerify(step)))) {
      return List.of();
    }
    // Where no command says that it changes something, the last one is taken to.
    return changes.isEmpty() ? work.subList(work.size() - 1, work.size()) : changes;
  }

  /** A command that only shows the cluster succeeds whether or not the member has come or gone. */
  private static boolean mayVerify(TraceStep step) {
    return !ActionCommands.isWork(step)
        || step.failureEffect() == TraceStep.FailureEffect.WAITS
        || ActionCommands.changes(step)
        || MEMBER.matcher(step.text()).find()
        || !SHOWS.matcher(step.text()).find();
  }

  private static int lastHeeded(List<TraceStep> steps) {
    int at = steps.size() - 1;
    while (at >= 0 && !isHeeded(steps.get(at))) {
      at--;
    }
    return at;
  }

  private static HiddenFailure unheeded(TraceStep step) {
    return step.failureEffect().blocks()
        ? new HiddenFailure(
            step.place(),
            "succeeds even if the server answers `curl` with an error",
            "add `--fail`, or check the reply")
        : new HiddenFailure(
            step.place(),
            "succeeds even if `" + ActionCommands.written(step).split("\\s", 2)[0] + "` fails",
            "let its status end the script, or check the result afterwards");
  }

  /** Whether a step can make the action fail for a reason that lies with the engine. */
  private static boolean isHeeded(TraceStep step) {
    if (step.program().equals("curl")
        && !CURL_FAILS.matcher(step.text()).find()
        && ActionCommands.changes(step)) {
      return false;
    }
    boolean judges = step.isTest() || JUDGES.contains(step.program());
    return step.fails()
        || (step.failureEffect().blocks() && (judges || ActionCommands.isWork(step)));
  }

  /** Finds a branch that says that something failed, and then ends the action as a success. */
  private static Optional<TraceStep> onlyLogged(List<TraceStep> steps) {
    int lastHeeded = lastHeeded(steps);
    for (int i = 0; i < steps.size(); i++) {
      TraceStep step = steps.get(i);
      if (!isComplaint(step)) {
        continue;
      }
      String ending =
          steps.subList(i, Math.min(i + 12, steps.size())).stream()
              .filter(
                  next ->
                      !next.isLogging() && !next.followed() && !next.program().matches("date|tee"))
              .findFirst()
              .filter(next -> next.reachability().equals(step.reachability()))
              .map(TraceStep::text)
              .orElse("");
      boolean retries =
          ending.matches("(?s)(sleep|continue)\\b.*")
              && lastHeeded >= 0
              && steps.get(lastHeeded).failureEffect() == TraceStep.FailureEffect.WAITS;
      boolean goesOn =
          i > lastHeeded
              && !retries
              && !ending.matches("(?s)(exit|return) [^0].*")
              && !WARNS.matcher(step.text()).find();
      if (goesOn || ending.matches("exit( 0)?")) {
        return Optional.of(step);
      }
    }
    return Optional.empty();
  }

  private static boolean isComplaint(TraceStep step) {
    boolean prints = step.isLogging() || (step.followed() && LOGGER.matcher(step.program()).find());
    return prints
        && !step.reachability().isCertain()
        && COMPLAINS.test(ActionCommands.written(step));
  }

  private static boolean complains(String command) {
    String message = NO_MESSAGE.matcher(command).replaceAll("");
    return COMPLAINT.matcher(message).find() && !EXCUSE.matcher(message).find();
  }
}

package io.kbguard.rules.membership;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.BuiltInVariables;
import io.kbguard.rules.model.LifecycleAction;
import io.kbguard.rules.pod.EntryPoint;
import io.kbguard.rules.pod.EntryPointRule;
import io.kbguard.rules.pod.ScriptFindings;
import io.kbguard.rules.shell.trace.Trace;
import io.kbguard.rules.shell.trace.VariableRead;
import java.util.Map;
import java.util.regex.Pattern;

/** An action that does not act on the member that KubeBlocks names to it. */
public final class WrongMemberVariable implements EntryPointRule {
  private static final Map<String, String> PARAMETERS =
      Map.of("memberJoin", "KB_JOIN_MEMBER_POD_", "memberLeave", "KB_LEAVE_MEMBER_POD_");
  private static final Pattern SELF = Pattern.compile("\\$\\{HOSTNAME}|\\$\\(hostname\\b");

  @Override
  public String id() {
    return "wrong-member-variable";
  }

  @Override
  public void check(EntryPoint entry, Addon addon, FindingCollector findings) {
    if (entry.trigger() != EntryPoint.Trigger.ACTION) {
      return;
    }
    for (VariableRead read : entry.trace().neededReads()) {
      BuiltInVariables.actionOf(read.name())
          .filter(owner -> !entry.isAction(owner))
          .ifPresent(owner -> reportForeign(entry, read, owner, findings));
    }
    String parameter = PARAMETERS.get(entry.node().key());
    String selector = new LifecycleAction(entry.node()).selector().text();
    if (parameter != null
        && !selector.isEmpty()
        && !selector.equals("All")
        && ActionCommands.hasItsScripts(entry)) {
      checkSelf(entry, parameter, selector, findings);
    }
  }

  private static void reportForeign(
      EntryPoint entry, VariableRead read, String owner, FindingCollector findings) {
    ScriptFindings.at(
            findings,
            read.aborts() && read.reachability().isCertain() ? Severity.ERROR : Severity.WARNING,
            read.place(),
            "%s reads `%s`, which only %s gets",
            ScriptFindings.script(entry, read.place()),
            read.name(),
            owner)
        .effect(
            read.aborts()
                ? "the action fails at this line"
                : "the name is empty, so the action misses its member")
        .help("read this action's own parameters, or run the script that was meant for it");
  }

  private static void checkSelf(
      EntryPoint entry, String parameter, String selector, FindingCollector findings) {
    Trace trace = entry.trace();
    if (trace
        .firstLive(step -> !step.isLogging() && !step.followed() && step.text().contains(parameter))
        .isPresent()) {
      return;
    }
    trace
        .firstLive(step -> ActionCommands.changes(step) && SELF.matcher(step.text()).find())
        .ifPresent(
            step ->
                ScriptFindings.at(
                        findings,
                        entry.isAction("memberLeave") ? Severity.ERROR : Severity.WARNING,
                        step.place(),
                        "%s acts on its own pod and never on `%sNAME`, but `targetPodSelector: %s`"
                            + " may run it on another",
                        ScriptFindings.script(entry, step.place()),
                        parameter,
                        selector)
                    .effect(
                        "the change is made to a healthy member, and not to the one that was meant")
                    .help(
                        "name the member by `"
                            + parameter
                            + "NAME` or `"
                            + parameter
                            + "FQDN`, or remove the selector"));
  }
}

package io.kbguard.rules.membership;

import io.kbguard.rules.Findings;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Action;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.BuiltIns;
import io.kbguard.rules.shell.Blame;
import io.kbguard.rules.shell.Entry;
import io.kbguard.rules.shell.EntryRule;
import io.kbguard.rules.shell.Read;
import io.kbguard.rules.shell.Trace;
import java.util.Map;
import java.util.regex.Pattern;

/** An action that does not act on the member that KubeBlocks names to it. */
public final class WrongMemberVariable implements EntryRule {
  private static final Map<String, String> PARAMETERS =
      Map.of("memberJoin", "KB_JOIN_MEMBER_POD_", "memberLeave", "KB_LEAVE_MEMBER_POD_");
  private static final Pattern SELF = Pattern.compile("\\$\\{HOSTNAME}|\\$\\(hostname\\b");

  @Override
  public String id() {
    return "wrong-member-variable";
  }

  @Override
  public void check(Entry entry, Addon addon, Findings findings) {
    if (entry.role() != Entry.Role.ACTION) {
      return;
    }
    for (Read read : entry.trace().neededReads()) {
      BuiltIns.actionOf(read.name())
          .filter(owner -> !entry.isAction(owner))
          .ifPresent(owner -> reportForeign(entry, read, owner, findings));
    }
    String parameter = PARAMETERS.get(entry.node().key());
    String selector = new Action(entry.node()).selector().text();
    if (parameter != null
        && !selector.isEmpty()
        && !selector.equals("All")
        && Work.hasItsScripts(entry)) {
      checkSelf(entry, parameter, selector, findings);
    }
  }

  private static void reportForeign(Entry entry, Read read, String owner, Findings findings) {
    Blame.at(
            findings,
            read.aborts() && read.reach().isCertain() ? Severity.ERROR : Severity.WARNING,
            read.place(),
            "%s reads `%s`, which only %s gets",
            Blame.script(entry, read.place()),
            read.name(),
            owner)
        .effect(
            read.aborts()
                ? "the action fails at this line"
                : "the name is empty, so the action misses its member")
        .help("read this action's own parameters, or run the script that was meant for it");
  }

  private static void checkSelf(Entry entry, String parameter, String selector, Findings findings) {
    Trace trace = entry.trace();
    if (trace
        .firstLive(step -> !step.isLogging() && !step.followed() && step.text().contains(parameter))
        .isPresent()) {
      return;
    }
    trace
        .firstLive(step -> Work.changes(step) && SELF.matcher(step.text()).find())
        .ifPresent(
            step ->
                Blame.at(
                        findings,
                        entry.isAction("memberLeave") ? Severity.ERROR : Severity.WARNING,
                        step.place(),
                        "%s acts on its own pod and never on `%sNAME`, but `targetPodSelector: %s`"
                            + " may run it on another",
                        Blame.script(entry, step.place()),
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

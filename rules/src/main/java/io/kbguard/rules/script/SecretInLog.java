package io.kbguard.rules.script;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.pod.EntryPoint;
import io.kbguard.rules.pod.EntryPoints;
import io.kbguard.rules.pod.Job;
import io.kbguard.rules.pod.ScriptFindings;
import io.kbguard.rules.shell.trace.LoggedVariable;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;

/** A script that prints a credential, or expands it under {@code set -x}. */
public final class SecretInLog implements Rule {
  private static final Pattern CREDENTIAL =
      Pattern.compile(
          "(?i)(?!(allow|use|enable|has|need|skip|require|is)_)\\w*(PASSWORD|PASSWD|PASS_?PHRASE|_PASS|_PWD|SECRET(_ACCESS)?_?KEY|(?<!CLUSTER)_TOKEN)");

  @Override
  public String id() {
    return "secret-in-log";
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    Set<Object> reported = new HashSet<>();
    for (EntryPoint entry : EntryPoints.of(resource, addon)) {
      for (LoggedVariable logged : entry.trace().logged()) {
        // One `set +x` cures a whole script, so its first such line stands for the others.
        Object cause = logged.traced() ? logged.place().node() : logged.place();
        if (isCredential(logged.name(), entry, addon) && reported.add(cause)) {
          report(entry, logged, findings);
        }
      }
    }
  }

  private static boolean isCredential(String name, EntryPoint entry, Addon addon) {
    if (CREDENTIAL.matcher(name).matches()) {
      return true;
    }
    return entry.context().environment().containsKey(name)
        && Job.of(entry, addon)
            .map(Job::targets)
            .orElseGet(() -> addon.definition(entry.owner()).stream().toList())
            .stream()
            .flatMap(definition -> definition.vars().stream())
            .anyMatch(each -> each.name().equals(name) && each.source().get("password").hasText());
  }

  private static void report(EntryPoint entry, LoggedVariable logged, FindingCollector findings) {
    ScriptFindings.at(
            findings,
            Severity.WARNING,
            logged.place(),
            logged.traced() ? "%s expands `%s` under `set -x`" : "%s prints `%s`",
            ScriptFindings.holder(entry, logged.place()),
            logged.name())
        .effect("the credential stands in the log, which more people may read than its Secret")
        .help(
            logged.traced()
                ? "remove `set -x`, or put `set +x` before each command that handles a credential"
                : "leave the value out of what is printed");
  }
}

package io.kbguard.rules.script;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.pod.EntryPoint;
import io.kbguard.rules.pod.EntryPointRule;
import io.kbguard.rules.pod.Mount;
import io.kbguard.rules.pod.ScriptFindings;
import io.kbguard.rules.shell.syntax.Script;
import io.kbguard.rules.shell.trace.ScriptCall;
import io.kbguard.rules.tree.Place;
import java.util.HashSet;
import java.util.Set;

/** A mounted script that is run directly, while the kernel would refuse to. */
public final class ScriptNotExecutable implements EntryPointRule {
  private static final long EXECUTE_BITS = 0111;

  @Override
  public String id() {
    return "script-not-executable";
  }

  @Override
  public void check(EntryPoint entry, Addon addon, FindingCollector findings) {
    Set<String> seen = new HashSet<>();
    for (ScriptCall call : entry.trace().calls()) {
      boolean direct =
          call.mechanism() == ScriptCall.Mechanism.SPAWNED
              || call.mechanism() == ScriptCall.Mechanism.EXECUTED;
      if (direct
          && !call.step().reachability().dependsOn("-x " + call.path())
          && seen.add(call.path())) {
        entry
            .context()
            .file(call.path())
            .ifPresent(file -> check(entry, call, file, addon, findings));
      }
    }
  }

  private static void check(
      EntryPoint entry,
      ScriptCall call,
      Mount.MountedFile file,
      Addon addon,
      FindingCollector findings) {
    Place place = call.step().place();
    String text = file.text().text();
    if ((file.mode() & EXECUTE_BITS) == 0) {
      ScriptFindings.at(
              findings,
              Severity.ERROR,
              place,
              "%s runs `%s`, whose mode %04o has no execute bit",
              ScriptFindings.script(entry, place),
              call.path(),
              file.mode())
          .effect("the command fails with \"Permission denied\"")
          .help(
              "set `defaultMode: 0555` on the template or the volume, or hand the file to a shell")
          .fix(ScriptFixes.executable(entry, call.path(), file));
    } else if (call.mechanism() == ScriptCall.Mechanism.SPAWNED
        && !text.startsWith("#!")
        && Script.isShell(file.text())
        && !text.stripLeading().startsWith("{{")
        && !text.isBlank()) {
      ScriptFindings.at(
              findings,
              Severity.ERROR,
              place,
              "%s runs `%s` with no shell, but it does not start with `#!`",
              ScriptFindings.script(entry, place),
              call.path())
          .effect("the command fails with \"exec format error\"")
          .help("make `#!/bin/sh` or `#!/bin/bash` the file's very first line")
          .fix(ScriptFixes.shebang(file.text(), addon));
    }
  }
}

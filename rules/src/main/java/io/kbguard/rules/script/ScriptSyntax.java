package io.kbguard.rules.script;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.pod.ContainerContext;
import io.kbguard.rules.pod.EntryPoint;
import io.kbguard.rules.pod.EntryPoints;
import io.kbguard.rules.pod.ScriptFindings;
import io.kbguard.rules.shell.syntax.Script;
import io.kbguard.rules.shell.trace.ScriptRun;
import io.kbguard.rules.tree.Node;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A script, or the text after {@code sh -c}, that bash would not parse. */
public final class ScriptSyntax implements Rule {
  @Override
  public String id() {
    return "script-syntax";
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    List<EntryPoint> entries = EntryPoints.of(resource, addon);
    Set<Node> reported = new HashSet<>();
    for (EntryPoint entry : entries) {
      for (ScriptRun run : entry.trace().runs()) {
        Node holder = run.holder();
        Optional<Script.ScriptRemark> error = run.script().syntaxError();
        if (error.isPresent() && !run.shell().matches("[kz]sh") && reported.add(holder)) {
          String name =
              holder.key().isEmpty() ? "the script of " + entry.title() : "`" + holder.key() + "`";
          report(Severity.ERROR, name, error.get(), holder, findings);
        }
      }
    }
    // Something out of sight may run the other scripts: the engine, or a person.
    Set<ContainerContext> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    for (EntryPoint entry : entries) {
      if (seen.add(entry.context())) {
        checkMounted(entry.context(), addon, reported, findings);
      }
    }
  }

  private static void checkMounted(
      ContainerContext context, Addon addon, Set<Node> reported, FindingCollector findings) {
    for (Node file : context.files().values()) {
      Optional<Script.ScriptRemark> error =
          Script.isShell(file) ? Script.of(file.text(), addon).syntaxError() : Optional.empty();
      if (error.isPresent() && reported.add(file)) {
        report(Severity.WARNING, "`" + file.key() + "`", error.get(), file, findings);
      }
    }
  }

  private static void report(
      Severity severity,
      String name,
      Script.ScriptRemark error,
      Node holder,
      FindingCollector findings) {
    ScriptFindings.at(
            findings, severity, error.in(holder), "%s does not parse: %s", name, error.what())
        .effect("the shell stops with a syntax error when it gets to this statement")
        .help("correct it, and check the result with `bash -n`");
  }
}

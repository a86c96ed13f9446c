package io.kbguard.rules.script;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.NameHints;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.FileTemplate;
import io.kbguard.rules.model.Var;
import io.kbguard.rules.pod.ScriptFindings;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** A config or a script whose template reads a variable that the definition does not give it. */
public final class TemplateVariable implements Rule.OfDefinitions {
  private static final Set<String> RENDERER_OBJECTS =
      Set.of("cluster", "component", "podSpec", "clusterDomain");
  private static final Pattern LOOKUP =
      Pattern.compile("\\b(?:index|hasKey|get)\\s++[$.]\\s++\"(\\w++)\"");

  @Override
  public String id() {
    return "template-variable";
  }

  @Override
  public void check(Definition definition, FindingCollector findings) {
    for (FileTemplate template : definition.templates()) {
      List<Node> files =
          template.files(definition.addon()).stream()
              .filter(file -> !TemplateKeys.in(file.text()).isEmpty())
              .toList();
      if (files.isEmpty()) {
        continue;
      }

      // While templates were named by templateRef, the parameters' renderer rendered them all.
      boolean withObjects =
          template.externalManaged().isTrue() || template.node().get("templateRef").isPresent();
      Set<String> given = new HashSet<>(withObjects ? RENDERER_OBJECTS : Set.of());
      for (Var each : definition.vars()) {
        if (!each.comesFrom("credentialVarRef")) {
          given.add(each.name());
        }
      }
      for (Node file : files) {
        Set<String> seen = new HashSet<>();
        for (TemplateKeys.RootKey key : TemplateKeys.in(file.text())) {
          if (!given.contains(key.name())
              && !seen.contains(key.name())
              && !isGuarded(key, given)
              && !isForCluster(key.name(), given)) {
            seen.add(key.name());
            if (key.name().startsWith("$")) {
              reportLocal(file, key, findings);
            } else {
              report(definition, file, key, given, findings);
            }
          }
        }
      }
    }
  }

  /** Names in lower case are by custom those that a Cluster passes to one template. */
  private static boolean isForCluster(String name, Set<String> given) {
    return Character.isLowerCase(name.charAt(0))
        && !RENDERER_OBJECTS.contains(name)
        && given.stream().noneMatch(name::equalsIgnoreCase);
  }

  /** Whether it is read only after a safe lookup of a name that this definition lacks. */
  private static boolean isGuarded(TemplateKeys.RootKey key, Set<String> given) {
    return LOOKUP
        .matcher(key.guards())
        .results()
        .anyMatch(lookup -> !given.contains(lookup.group(1)));
  }

  private static void reportLocal(Node file, TemplateKeys.RootKey key, FindingCollector findings) {
    ScriptFindings.at(
            findings,
            Severity.WARNING,
            Place.inText(file, key.start(), key.end()),
            "`%s` reads `%s`, which the template never declares",
            file.key(),
            key.name())
        .effect("the template does not parse, and the component is never created")
        .help(
            "write `$."
                + key.name().substring(1)
                + "` for one of the `vars`, or declare it with `:=`");
  }

  private static void report(
      Definition definition,
      Node file,
      TemplateKeys.RootKey key,
      Set<String> given,
      FindingCollector findings) {
    boolean secret = definition.names("vars").contains(key.name());
    ScriptFindings.at(
            findings,
            Severity.WARNING,
            Place.inText(file, key.start(), key.end()),
            "`%s` reads `.%s`, which %s",
            file.key(),
            key.name(),
            secret
                ? "is a credential, and templates get none"
                : "is not among the definition's `vars`")
        .effect(
            "unless the Cluster passes it to the template, rendering fails and the component is"
                + " never created")
        .help(
            secret
                ? "read it from the environment when the container starts"
                : NameHints.closest(key.name(), new TreeSet<>(given))
                    .map(close -> "did you mean `" + close + "`?")
                    .orElse(
                        "declare it in `vars`, or look it up with `index $ \""
                            + key.name()
                            + "\"`"));
  }
}

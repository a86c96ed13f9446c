package io.kbguard.rules.script;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.engine.PeerTemplates;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.AddonScope;
import io.kbguard.rules.model.BuiltInVariables;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.pod.EntryPoint;
import io.kbguard.rules.pod.EntryPoints;
import io.kbguard.rules.pod.ScriptFindings;
import io.kbguard.rules.shell.trace.VariableRead;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** A script or a {@code $(NAME)} reads a variable that nothing gives it. */
public final class UnprovidedVariable implements Rule {
  private static final Pattern REFERENCE = Pattern.compile("(?<!\\$)\\$\\(([A-Z][A-Z0-9_]++)\\)");

  @Override
  public String id() {
    return "unprovided-variable";
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    for (EntryPoint entry : EntryPoints.of(resource, addon)) {
      if (entry.trigger() == EntryPoint.Trigger.JOB) {
        checkJob(entry, addon, findings);
      } else {
        checkReads(entry, addon, findings);
        checkReferences(entry, addon, findings);
      }
    }
  }

  /** A job inherits its target's environment, so only a removed name that none declares is lost. */
  private static void checkJob(EntryPoint job, Addon addon, FindingCollector findings) {
    for (VariableRead read : job.trace().neededReads()) {
      String name = read.name();
      if (BuiltInVariables.isRemoved(name)
          && !BuiltInVariables.reachesJobs(name)
          && addon.scope() == AddonScope.WHOLE
          && !MissingVariableCause.isDeclared(name, addon)
          && !isExtracted(name, job)) {
        MissingVariableCause.of(name, job, true, addon)
            .ifPresent(cause -> report(job, read, cause, findings));
      }
    }
  }

  private static boolean isExtracted(String name, EntryPoint job) {
    return job.owner()
        .spec()
        .each("podInfoExtractors")
        .flatMap(each -> each.each("env"))
        .anyMatch(env -> env.get("name").text().equals(name));
  }

  private static void checkReads(EntryPoint entry, Addon addon, FindingCollector findings) {
    List<VariableRead> needed = entry.trace().neededReads();
    if (needed.isEmpty()) {
      return;
    }
    List<String> absent =
        entry.trace().reads().stream()
            .map(VariableRead::name)
            .distinct()
            .filter(name -> !isGiven(name, entry, addon))
            .toList();
    for (VariableRead read : needed) {
      String name = read.name();
      boolean foreign =
          entry.trigger() == EntryPoint.Trigger.ACTION
              && BuiltInVariables.actionOf(name).isPresent();
      if (absent.contains(name) && !foreign) {
        MissingVariableCause.of(name, entry, read.reachability().isCertain(), addon)
            .or(
                () ->
                    Optional.of(MissingVariableCause.ofRequired())
                        .filter(
                            any ->
                                read.use() == VariableRead.WhenUnset.REQUIRED
                                    && read.reachability().isCertain()))
            .filter(cause -> (cause.certain() || isInSight(entry)) && !isOptIn(read, absent))
            .ifPresent(cause -> report(entry, read, cause, findings));
      }
    }
  }

  /** A branch that an absent variable switches on is for a Cluster that sets them all. */
  private static boolean isOptIn(VariableRead read, List<String> absent) {
    return absent.stream()
        .anyMatch(
            other ->
                !other.equals(read.name()) && read.reachability().dependsOn("${" + other + "}"));
  }

  /** Whether nothing out of sight, neither a sourced file nor {@code envFrom}, may set names. */
  private static boolean isInSight(EntryPoint entry) {
    return !entry.trace().blind() && !entry.context().openEnvironment();
  }

  private static boolean isGiven(String name, EntryPoint entry, Addon addon) {
    return MissingVariableCause.isAmbient(name)
        || (entry.trigger() == EntryPoint.Trigger.ACTION
            && BuiltInVariables.isParameter(name, entry.node().key(), addon.target().line()));
  }

  private static void report(
      EntryPoint entry, VariableRead read, MissingVariableCause cause, FindingCollector findings) {
    boolean breaks =
        cause.certain() && isInSight(entry) && (read.aborts() || read.reachability().isCertain());
    ScriptFindings.at(
            findings,
            breaks ? Severity.ERROR : Severity.WARNING,
            read.place(),
            "%s %s `%s`, %s",
            ScriptFindings.script(entry, read.place()),
            read.aborts() ? "requires" : "reads",
            read.name(),
            cause.reason())
        .effect(
            read.aborts()
                ? "the script fails at this line"
                : "the script goes on with an empty value")
        .help(cause.cure());
  }

  /** Kubernetes expands a name in a value only if it is declared before that value. */
  private static void checkReferences(EntryPoint entry, Addon addon, FindingCollector findings) {
    Set<String> all = entry.context().environment().keySet();
    List<Node> env =
        entry.trigger() == EntryPoint.Trigger.START
            ? entry.node().get("env").items()
            : entry.node().get("exec", "env").items();
    if (env.stream().anyMatch(each -> each.get("value").text().contains("$("))) {
      checkValues(env, entry, addon, findings);
    }
    for (Node word : entry.commandLine()) {
      checkText(word, all, entry, addon, findings);
    }
  }

  private static void checkValues(
      List<Node> env, EntryPoint entry, Addon addon, FindingCollector findings) {
    Set<String> earlier =
        new HashSet<>(
            entry.trigger() == EntryPoint.Trigger.START
                ? entry.owner().spec().get("vars").textsOf("name")
                : entry.context().environment().keySet());
    for (Node each : env) {
      checkText(each.get("value"), earlier, entry, addon, findings);
      earlier.add(each.get("name").text());
    }
  }

  private static Optional<MissingVariableCause> unexpanded(
      String name, EntryPoint entry, Addon addon) {
    if (entry.context().environment().containsKey(name)) {
      return Optional.of(
          new MissingVariableCause(
              true, "which is declared only after it", "move `" + name + "` above it"));
    }
    if (BuiltInVariables.actionOf(name).filter(entry::isAction).isPresent()) {
      return Optional.of(
          new MissingVariableCause(
              true,
              "which comes with each call, too late for Kubernetes to expand it",
              "let the shell read it, as `${" + name + "}`"));
    }
    return MissingVariableCause.of(name, entry, true, addon)
        .filter(cause -> !entry.context().openEnvironment());
  }

  /** Names a word of the command line, or the value of a variable. */
  private static String holder(Node text, EntryPoint entry) {
    return text.key().isEmpty()
        ? entry.title()
        : "the value of `" + text.parent().orElseThrow().get("name").text() + "`";
  }

  private static void checkText(
      Node text, Set<String> known, EntryPoint entry, Addon addon, FindingCollector findings) {
    List<MatchResult> references = PeerTemplates.matches(REFERENCE, text).toList();
    if (references.isEmpty()) {
      return;
    }
    Set<String> seen = new HashSet<>();
    for (MatchResult match : references) {
      String name = match.group(1);
      if (!known.contains(name) && seen.add(name)) {
        unexpanded(name, entry, addon)
            .ifPresent(
                why ->
                    findings
                        .add(
                            why.certain() ? Severity.ERROR : Severity.WARNING,
                            Place.inText(text, match.start(), match.end()),
                            "%s refers to `$(%s)`, %s",
                            holder(text, entry),
                            name,
                            why.reason())
                        .effect("Kubernetes leaves the text as it is")
                        .help(why.cure()));
      }
    }
  }
}

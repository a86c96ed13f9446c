package io.kbguard.rules.script;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.NameHints;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.engine.PeerTemplates;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.BuiltInVariables;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.model.Var;
import io.kbguard.rules.pod.EntryPoint;
import io.kbguard.rules.pod.EntryPoints;
import io.kbguard.rules.pod.Job;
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
  private static final Pattern REFERENCE =
      Pattern.compile("\\$(?<!\\$\\$)\\(([A-Z][A-Z0-9_]++)\\)");

  @Override
  public String id() {
    return "unprovided-variable";
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    for (EntryPoint entry : EntryPoints.of(resource, addon)) {
      checkReads(entry, addon, findings);
      checkReferences(entry, addon, findings);
    }
    addon.definition(resource).ifPresent(definition -> checkVars(definition, findings));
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
      if (absent.contains(name) && !foreign && !isOptIn(read, absent)) {
        MissingVariableCause.of(read, entry, addon)
            .ifPresent(cause -> report(entry, read, cause, findings));
      }
    }
  }

  /** A branch that an absent variable switches on is for a Cluster that sets them all. */
  private static boolean isOptIn(VariableRead read, List<String> absent) {
    return read.reachability().guards().stream()
        .filter(guard -> !guard.holdsWhileEmpty())
        .anyMatch(
            guard ->
                absent.stream()
                    .anyMatch(
                        other ->
                            !other.equals(read.name())
                                && guard.test().contains("${" + other + "}")));
  }

  /** A var can refer only to other vars, and its text goes into the environment as it is. */
  private static void checkVars(Definition definition, FindingCollector findings) {
    List<String> declared = definition.names("vars");
    for (Var each : definition.vars()) {
      Node value = each.node().get("value");
      PeerTemplates.matches(REFERENCE, value)
          .filter(match -> !declared.contains(match.group(1)))
          .forEach(
              match ->
                  findings
                      .add(
                          Severity.WARNING,
                          Place.inText(value, match.start(), match.end()),
                          "the value of `%s` refers to `%s`, which is not among the `vars`",
                          each.name(),
                          match.group())
                      .effect("the text stays as it is")
                      .help(NameHints.suggest(match.group(1), declared, "declare it")));
    }
  }

  private static boolean isGiven(String name, EntryPoint entry, Addon addon) {
    return MissingVariableCause.isAmbient(name)
        || (entry.trigger() == EntryPoint.Trigger.ACTION
            && BuiltInVariables.isParameter(name, entry.node().key(), addon.target().line()));
  }

  private static void report(
      EntryPoint entry, VariableRead read, MissingVariableCause cause, FindingCollector findings) {
    boolean breaks =
        cause.certain()
            && entry.seesEnvironment()
            && (read.aborts() || read.reachability().isCertain());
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
    Set<String> all = new HashSet<>(entry.context().environment().keySet());
    Job.of(entry, addon).ifPresent(job -> checkJob(job, all, findings));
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

  /** KubeBlocks expands a job's image too. */
  private static void checkJob(Job job, Set<String> known, FindingCollector findings) {
    known.addAll(job.expandable());
    Node image = job.entry().node().get("image");
    if (job.stage().hasRepository() && !job.entry().context().openEnvironment()) {
      PeerTemplates.matches(REFERENCE, image)
          .filter(match -> !known.contains(match.group(1)))
          .forEach(
              match ->
                  findings
                      .error(
                          image,
                          "the image of %s refers to `%s`, which nothing provides",
                          job.entry().title(),
                          match.group())
                      .effect("the job's image cannot be pulled")
                      .help(
                          "set it in the `env` of the ActionSet, or of each backup method that uses"
                              + " it")
                      .unlessSupplied(ResourceKind.BACKUP_POLICY_TEMPLATE));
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
      String name, Node text, EntryPoint entry, Addon addon) {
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
    // A Cluster's variables come after a container's own, too late to be expanded in those.
    boolean inOwnEnv = entry.trigger() == EntryPoint.Trigger.START && text.key().equals("value");
    return MissingVariableCause.of(name, entry, true, addon)
        .or(
            () ->
                Optional.of(MissingVariableCause.ofRequired(entry))
                    .filter(any -> inOwnEnv && !MissingVariableCause.isAmbient(name)))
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
    if (!text.text().contains("$(")) {
      return;
    }
    Set<String> seen = new HashSet<>();
    for (MatchResult match : PeerTemplates.matches(REFERENCE, text).toList()) {
      String name = match.group(1);
      if (!known.contains(name) && seen.add(name)) {
        unexpanded(name, text, entry, addon)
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

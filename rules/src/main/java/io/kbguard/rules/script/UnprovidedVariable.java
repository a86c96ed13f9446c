package io.kbguard.rules.script;

import io.kbguard.rules.Findings;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.engine.PeerTemplates;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.BuiltIns;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.Sight;
import io.kbguard.rules.shell.Blame;
import io.kbguard.rules.shell.Entries;
import io.kbguard.rules.shell.Entry;
import io.kbguard.rules.shell.Read;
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
  public void check(Resource resource, Addon addon, Findings findings) {
    for (Entry entry : Entries.of(resource, addon)) {
      if (entry.role() == Entry.Role.JOB) {
        checkJob(entry, addon, findings);
      } else {
        checkReads(entry, addon, findings);
        checkReferences(entry, addon, findings);
      }
    }
  }

  /** A job inherits its target's environment, so only a removed name that none declares is lost. */
  private static void checkJob(Entry job, Addon addon, Findings findings) {
    for (Read read : job.trace().neededReads()) {
      String name = read.name();
      if (BuiltIns.isRemoved(name)
          && !BuiltIns.reachesJobs(name)
          && addon.sight() == Sight.WHOLE
          && !Suspicion.isDeclared(name, addon)
          && !isExtracted(name, job)) {
        Suspicion.of(name, job, true, addon)
            .ifPresent(suspicion -> report(job, read, suspicion, findings));
      }
    }
  }

  private static boolean isExtracted(String name, Entry job) {
    return job.owner()
        .spec()
        .each("podInfoExtractors")
        .flatMap(each -> each.each("env"))
        .anyMatch(env -> env.get("name").text().equals(name));
  }

  private static void checkReads(Entry entry, Addon addon, Findings findings) {
    List<Read> needed = entry.trace().neededReads();
    if (needed.isEmpty()) {
      return;
    }
    List<String> absent =
        entry.trace().reads().stream()
            .map(Read::name)
            .distinct()
            .filter(name -> !isGiven(name, entry, addon))
            .toList();
    for (Read read : needed) {
      String name = read.name();
      boolean foreign = entry.role() == Entry.Role.ACTION && BuiltIns.actionOf(name).isPresent();
      if (absent.contains(name) && !foreign) {
        Suspicion.of(name, entry, read.reach().isCertain(), addon)
            .or(
                () ->
                    Optional.of(Suspicion.ofRequired())
                        .filter(any -> read.use() == Read.Use.REQUIRED && read.reach().isCertain()))
            .filter(
                suspicion -> (suspicion.certain() || isInSight(entry)) && !isOptIn(read, absent))
            .ifPresent(suspicion -> report(entry, read, suspicion, findings));
      }
    }
  }

  /** A branch that an absent variable switches on is for a Cluster that sets them all. */
  private static boolean isOptIn(Read read, List<String> absent) {
    return absent.stream()
        .anyMatch(
            other -> !other.equals(read.name()) && read.reach().dependsOn("${" + other + "}"));
  }

  /** Whether nothing out of sight, neither a sourced file nor {@code envFrom}, may set names. */
  private static boolean isInSight(Entry entry) {
    return !entry.trace().blind() && !entry.site().openEnvironment();
  }

  private static boolean isGiven(String name, Entry entry, Addon addon) {
    return Suspicion.isAmbient(name)
        || (entry.role() == Entry.Role.ACTION
            && BuiltIns.isParameter(name, entry.node().key(), addon.target().line()));
  }

  private static void report(Entry entry, Read read, Suspicion suspicion, Findings findings) {
    boolean breaks =
        suspicion.certain() && isInSight(entry) && (read.aborts() || read.reach().isCertain());
    Blame.at(
            findings,
            breaks ? Severity.ERROR : Severity.WARNING,
            read.place(),
            "%s %s `%s`, %s",
            Blame.script(entry, read.place()),
            read.aborts() ? "requires" : "reads",
            read.name(),
            suspicion.reason())
        .effect(
            read.aborts()
                ? "the script fails at this line"
                : "the script goes on with an empty value")
        .help(suspicion.cure());
  }

  /** Kubernetes expands a name in a value only if it is declared before that value. */
  private static void checkReferences(Entry entry, Addon addon, Findings findings) {
    Set<String> all = entry.site().environment().keySet();
    List<Node> env =
        entry.role() == Entry.Role.START
            ? entry.node().get("env").items()
            : entry.node().get("exec", "env").items();
    if (env.stream().anyMatch(each -> each.get("value").text().contains("$("))) {
      checkValues(env, entry, addon, findings);
    }
    for (Node word : entry.commandLine()) {
      checkText(word, all, entry, addon, findings);
    }
  }

  private static void checkValues(List<Node> env, Entry entry, Addon addon, Findings findings) {
    Set<String> earlier =
        new HashSet<>(
            entry.role() == Entry.Role.START
                ? entry.owner().spec().get("vars").textsOf("name")
                : entry.site().environment().keySet());
    for (Node each : env) {
      checkText(each.get("value"), earlier, entry, addon, findings);
      earlier.add(each.get("name").text());
    }
  }

  private static Optional<Suspicion> unexpanded(String name, Entry entry, Addon addon) {
    if (entry.site().environment().containsKey(name)) {
      return Optional.of(
          new Suspicion(true, "which is declared only after it", "move `" + name + "` above it"));
    }
    if (BuiltIns.actionOf(name).filter(entry::isAction).isPresent()) {
      return Optional.of(
          new Suspicion(
              true,
              "which comes with each call, too late for Kubernetes to expand it",
              "let the shell read it, as `${" + name + "}`"));
    }
    return Suspicion.of(name, entry, true, addon)
        .filter(suspicion -> !entry.site().openEnvironment());
  }

  /** Names a word of the command line, or the value of a variable. */
  private static String holder(Node text, Entry entry) {
    return text.key().isEmpty()
        ? entry.title()
        : "the value of `" + text.parent().orElseThrow().get("name").text() + "`";
  }

  private static void checkText(
      Node text, Set<String> known, Entry entry, Addon addon, Findings findings) {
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

package io.kbguard.rules.script;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.NameHints;
import io.kbguard.rules.Severity;
import io.kbguard.rules.engine.EngineTerm;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.pod.EntryPoint;
import io.kbguard.rules.pod.EntryPointRule;
import io.kbguard.rules.pod.ScriptFindings;
import io.kbguard.rules.shell.trace.Trace;
import io.kbguard.rules.shell.trace.TraceStep;
import io.kbguard.rules.tree.Node;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A call of what looks like one of the addon's own functions, where it is not defined. */
public final class UndefinedFunction implements EntryPointRule {
  private static final Set<String> LOOKUPS = Set.of("command", "type", "which", "hash");
  private static final int MAX_NAMES = 100;
  private static final Pattern PROGRAM = Pattern.compile(EngineTerm.PROGRAM_PREFIX.regex() + "_");
  private static final Pattern HELPER = Pattern.compile("[a-zA-Z_]\\w*+");
  private static final Pattern DEFINITION =
      Pattern.compile("[ \\t]*+(?:function[ \\t]++(\\w++)|(\\w++)[ \\t]*+\\(\\))");
  private static final Pattern VERB =
      Pattern.compile(
          "(get|set|is|has|check|load|init|wait|ensure|parse|log|validate|build|call|setup|exec|error|fail|die|print|retry)_\\w+");

  @Override
  public String id() {
    return "undefined-function";
  }

  @Override
  public void check(EntryPoint entry, Addon addon, FindingCollector findings) {
    Trace trace = entry.trace();
    List<TraceStep> calls = trace.blind() ? List.of() : unknownCalls(trace).toList();
    if (calls.isEmpty()) {
      return;
    }
    Set<String> own = new TreeSet<>();
    trace.runs().forEach(run -> own.addAll(functionsIn(run.holder(), addon)));
    for (TraceStep call : calls) {
      cure(call.program(), own, addon)
          .ifPresent(
              cure ->
                  ScriptFindings.at(
                          findings,
                          Severity.WARNING,
                          call.place(),
                          "%s calls `%s`, which is not defined at that point",
                          ScriptFindings.script(entry, call.place()),
                          call.program())
                      .effect(
                          "the shell prints \"command not found\", and unless `set -e` stops it,"
                              + " runs on")
                      .help(cure));
    }
  }

  private static Stream<TraceStep> unknownCalls(Trace trace) {
    if (trace
        .live()
        .anyMatch(step -> step.program().equals("eval") && step.text().contains("()"))) {
      return Stream.empty();
    }
    Set<String> seen = new HashSet<>();
    return trace
        .live()
        .filter(step -> !step.followed() && step.program().indexOf('_') >= 0)
        .filter(step -> HELPER.matcher(step.words().get(0)).matches() && seen.add(step.program()))
        .limit(MAX_NAMES)
        .filter(step -> !isLookedUp(step.program(), trace));
  }

  /** Any word may be a program of the image, so only a name that is like the addon's has a cure. */
  private static Optional<String> cure(String name, Set<String> own, Addon addon) {
    if (own.contains(name)) {
      return Optional.of("define it before the call, and in the same shell");
    }
    if (addon.all(ResourceKind.CONFIG_MAP).stream()
        .flatMap(map -> map.node().get("data").fields().stream())
        .anyMatch(file -> file.text().contains(name) && functionsIn(file, addon).contains(name))) {
      return Optional.of("source the file that defines it");
    }
    if (PROGRAM.matcher(name).lookingAt()) {
      return Optional.empty();
    }
    return NameHints.closest(name, own)
        .map(close -> "did you mean `" + close + "`?")
        .or(
            () ->
                Optional.of("define it, or source the file that does")
                    .filter(any -> isShapedLike(name, own)));
  }

  /** A program may share a prefix with helpers, but seldom a verb or three words. */
  private static boolean isShapedLike(String name, Set<String> own) {
    String prefix = name.substring(0, name.indexOf('_', 1) + 1);
    boolean hasKin = !prefix.isEmpty() && own.stream().anyMatch(other -> other.startsWith(prefix));
    return (VERB.matcher(name).matches() && !own.isEmpty())
        || (hasKin && (prefix.length() > 6 || name.split("_").length > 2));
  }

  private static boolean isLookedUp(String name, Trace trace) {
    return trace.steps().stream()
            .anyMatch(step -> LOOKUPS.contains(step.program()) && step.words().contains(name))
        || trace.runs().stream()
            .anyMatch(
                run ->
                    run.holder().text().contains("-F " + name)
                        || run.holder().text().contains("-f " + name));
  }

  private static Set<String> functionsIn(Node script, Addon addon) {
    return addon.shared(DefinedFunctions.class, script, () -> DefinedFunctions.in(script)).names();
  }

  private record DefinedFunctions(Set<String> names) {
    static DefinedFunctions in(Node script) {
      return new DefinedFunctions(
          script
              .text()
              .lines()
              .filter(line -> line.contains("()") || line.contains("function"))
              .map(DEFINITION::matcher)
              .filter(Matcher::lookingAt)
              .map(match -> Objects.requireNonNullElse(match.group(1), match.group(2)))
              .collect(Collectors.toUnmodifiableSet()));
    }
  }
}

package io.kbguard.rules.shell.interpreter;

import io.kbguard.rules.model.BuiltInVariables;
import io.kbguard.rules.shell.syntax.SyntaxNode;
import io.kbguard.rules.shell.trace.PackedWords;
import io.kbguard.rules.shell.trace.TraceStep;
import io.kbguard.rules.shell.trace.VariableRead;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Collects what the shells of one trace do with variables that their environment lacks. */
final class VariableUses {
  /** A test, and how many variables had been missed by then. */
  private record VariableTest(String text, int missed) {}

  private static final Pattern NAME = Pattern.compile("[A-Za-z]\\w*+");
  private static final int MAX_NAMES = 500;
  private static final String OPENING = "(?:\\[ |! |&& |\\|\\| |^test |(?<!\\$)\\( ?| -[ao] )";
  private static final String OPERAND = "x?(?:\\$\\()?\\$\\{(\\w++)}\\)?x?";
  // A test of the variable itself: whether it is empty, or names a file.
  private static final Pattern PROBE =
      Pattern.compile(
          OPENING + "(?:-[a-z] )?" + OPERAND + "(?= [=!]=? (?:x? |x?$)| ?(?:[]&|)]|-[ao] |$))");
  // A comparison with a constant, as for a switch.
  private static final Pattern SWITCH =
      Pattern.compile(
          OPENING
              + "(?:"
              + OPERAND
              + " (?:[=!]=?|=~|-eq|-ne|-gt|-ge) (?!\\$)|[\\w.-]*+ [=!]=? "
              + OPERAND
              + ")");
  // How far from a variable's name the two patterns look.
  private static final int CONTEXT = 100;
  private static final int MAX_BLANKS = 4;

  private final Map<List<Object>, VariableRead> reads = new LinkedHashMap<>();
  private final Set<String> assigned = new HashSet<>();
  private final Set<String> optional = new HashSet<>();
  // Each with its place in the order in which they were first read.
  private final Map<String, Integer> missing = new HashMap<>();
  // Few variables stay unprovided, so these are searched only for those, at the end.
  private final List<VariableTest> tests = new ArrayList<>();
  private final List<String> exported = new ArrayList<>();
  private final List<TraceStep> commands = new ArrayList<>();

  void read(String name, VariableRead.WhenUnset use, SyntaxNode at, StackFrame frame) {
    if (assigned.contains(name) || !NAME.matcher(name).matches()) {
      return;
    }
    if (use == VariableRead.WhenUnset.OPTIONAL) {
      optional.add(name);
    }
    if (frame.reachability() != Likelihood.NEVER && missing.size() < MAX_NAMES) {
      VariableRead read = new VariableRead(name, use, frame.place(at), frame.here());
      missing.putIfAbsent(name, missing.size());
      reads.merge(
          List.of(name, use, frame.script(), at.start(), at.end()),
          read,
          (first, next) -> next.reachability().isCertain() ? next : first);
    }
  }

  void assign(String name) {
    assigned.add(name);
  }

  /** Notes a test, which may take variables to be optional. */
  void probe(String test) {
    if (!missing.isEmpty()) {
      tests.add(new VariableTest(test, missing.size()));
    }
  }

  /** Notes a text that has gone into a command, a file or the environment. */
  void use(String text) {
    exported.add(text);
  }

  /** The same for all of a command, whose words the trace keeps anyway. */
  void use(TraceStep command) {
    commands.add(command);
  }

  /** Returns the reads. One whose value goes nowhere but into a message does no harm. */
  List<VariableRead> unprovided(Set<String> provided) {
    Map<String, Boolean> tested = new HashMap<>();
    Map<String, Boolean> used = new HashMap<>();
    List<VariableRead> unprovided = new ArrayList<>();
    for (VariableRead read : reads.values()) {
      String name = read.name();
      if (assigned.contains(name) || provided.contains(name)) {
        continue;
      }
      boolean harmless =
          switch (read.use()) {
            case OPTIONAL -> true;
            case REQUIRED -> isCheckedFirst(read);
            case STRICT ->
                isCheckedFirst(read)
                    || (!read.reachability().isCertain()
                        && tested.computeIfAbsent(name, this::isOptional));
            case PLAIN ->
                tested.computeIfAbsent(name, this::isOptional)
                    || !used.computeIfAbsent(name, this::isUsed);
          };
      unprovided.add(
          harmless
              ? new VariableRead(
                  name, VariableRead.WhenUnset.OPTIONAL, read.place(), read.reachability())
              : read);
    }
    return List.copyOf(unprovided);
  }

  private static boolean isCheckedFirst(VariableRead read) {
    return read.reachability().dependsOn("${" + read.name() + "}");
  }

  private boolean isUsed(String name) {
    String reference = "${" + name + "}";
    Predicate<String> refers = text -> text.contains(reference);
    return exported.stream().anyMatch(refers)
        || commands.stream()
            .anyMatch(
                step ->
                    refers.test(step.input())
                        || (step.isTest()
                            ? refers.test(PackedWords.join(step.words()))
                            : step.words().stream().anyMatch(refers))
                        || step.writes().stream().anyMatch(refers));
  }

  private boolean isOptional(String name) {
    if (optional.contains(name)) {
      return true;
    }
    String reference = "${" + name + "}";
    int order = missing.getOrDefault(name, 0);
    // No Cluster would set what KubeBlocks gives, or once gave: that is no switch.
    boolean maySwitch =
        !BuiltInVariables.isRemoved(name) && BuiltInVariables.actionOf(name).isEmpty();
    Set<String> seen = new HashSet<>();
    for (VariableTest test : tests) {
      String text = test.text();
      int first = test.missed() > order ? text.indexOf(reference) : -1;
      for (int at = first >= 0 && seen.add(text) ? first : -1;
          at >= 0;
          at = text.indexOf(reference, at + 1)) {
        if (finds(PROBE, text, at) || (maySwitch && finds(SWITCH, text, at))) {
          return true;
        }
      }
    }
    return false;
  }

  /** Whether the pattern matches with the reference at an offset as its operand. */
  private static boolean finds(Pattern pattern, String text, int at) {
    int name = at + "${".length();
    int end = Math.min(text.length(), text.indexOf('}', at) + CONTEXT);
    Matcher matcher = pattern.matcher(text).useTransparentBounds(true).useAnchoringBounds(false);
    // A match starts a few words before its operand, so only those places are tried.
    for (int from = at - 1, blanks = 0;
        from >= Math.max(0, at - CONTEXT) && blanks <= MAX_BLANKS;
        from--) {
      char c = text.charAt(from);
      blanks += c == ' ' ? 1 : 0;
      if ("[!&|t( ".indexOf(c) >= 0
          && matcher.region(from, end).lookingAt()
          && (matcher.start(1) == name || matcher.start(matcher.groupCount()) == name)) {
        return true;
      }
    }
    return false;
  }
}

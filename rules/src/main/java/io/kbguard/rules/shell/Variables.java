package io.kbguard.rules.shell;

import io.kbguard.rules.model.BuiltIns;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;

/** Collects what the shells of one trace do with variables that their environment lacks. */
final class Variables {
  private static final int MAX_NAMES = 500;
  private static final Pattern NAME = Pattern.compile("[A-Z][A-Z0-9_]*+");
  private static final Pattern REFERENCE = Pattern.compile("\\$\\{(\\w++)}");
  private static final String OPENING = "(?:\\[ |! |&& |\\|\\| |^test |(?<!\\$)\\( ?| -[ao] )";
  private static final String OPERAND = "x?(?:\\$\\()?\\$\\{(\\w++)}\\)?x?";
  // A test of the variable itself: whether it is empty, or names a file.
  private static final Pattern PROBE =
      Pattern.compile(
          OPENING + "(?:-[a-z] )?" + OPERAND + "(?= [=!]=? (x? |x?$)| ?([]&|)]|-[ao] |$))");
  // A comparison with a constant, as for a switch.
  private static final Pattern SWITCH =
      Pattern.compile(
          OPENING
              + "(?:"
              + OPERAND
              + " (?:[=!]=?|=~|-eq|-ne|-gt|-ge) (?!\\$)|[\\w.-]*+ [=!]=? "
              + OPERAND
              + ")");

  private final Map<List<Object>, Read> reads = new LinkedHashMap<>();
  private final Set<String> assigned = new HashSet<>();
  private final Set<String> optional = new HashSet<>();
  private final Set<String> missing = new HashSet<>();
  private final Set<String> used = new HashSet<>();

  void read(Read read) {
    if (read.use() == Read.Use.OPTIONAL) {
      optional.add(read.name());
    }
    if (read.reach().live() && missing.size() < MAX_NAMES && NAME.matcher(read.name()).matches()) {
      missing.add("${" + read.name() + "}");
      reads.merge(
          List.of(read.name(), read.use(), read.place()),
          read,
          (first, next) -> next.reach().isCertain() ? next : first);
    }
  }

  void assign(String name) {
    assigned.add(name);
  }

  /** Notes the variables that a test takes to be optional. */
  void probe(String test) {
    if (missing.stream().anyMatch(test::contains)) {
      PROBE.matcher(test).results().forEach(match -> optional.add(match.group(1)));
      // No Cluster would set what KubeBlocks gives, or once gave: that is no switch.
      SWITCH
          .matcher(test)
          .results()
          .map(match -> Objects.requireNonNullElse(match.group(1), match.group(2)))
          .filter(name -> !BuiltIns.isRemoved(name) && BuiltIns.actionOf(name).isEmpty())
          .forEach(optional::add);
    }
  }

  /** Notes the variables whose values have gone into a command, a file or the environment. */
  void use(String text) {
    if (text.contains("${")) {
      REFERENCE.matcher(text).results().forEach(match -> used.add(match.group(1)));
    }
  }

  /** Returns the reads. One whose value goes nowhere but into a message does no harm. */
  List<Read> unprovided(Set<String> provided) {
    return reads.values().stream()
        .filter(read -> !assigned.contains(read.name()) && !provided.contains(read.name()))
        .map(
            read ->
                isHarmless(read)
                    ? new Read(read.name(), Read.Use.OPTIONAL, read.place(), read.reach())
                    : read)
        .toList();
  }

  private boolean isHarmless(Read read) {
    boolean checkedFirst = read.reach().dependsOn("${" + read.name() + "}");
    return switch (read.use()) {
      case REQUIRED -> checkedFirst;
      case STRICT -> checkedFirst || (optional.contains(read.name()) && !read.reach().isCertain());
      case PLAIN, OPTIONAL -> optional.contains(read.name()) || !used.contains(read.name());
    };
  }
}

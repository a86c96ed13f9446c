package io.kbguard.rules.script;

import io.kbguard.rules.Fix;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.pod.EntryPoint;
import io.kbguard.rules.pod.Mount;
import io.kbguard.rules.shell.syntax.Script;
import io.kbguard.rules.shell.trace.ScriptCall;
import io.kbguard.rules.shell.trace.ScriptRun;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The edits that let a script be run: its mode, its first line and its shell. */
final class ScriptFixes {
  private static final Pattern SMALL_SHELL = Pattern.compile("(?:/usr)?(?:/bin/)?(sh|ash|dash)");
  private static final Pattern SHEBANG = Pattern.compile("(?m)^ *(#!/.*)");
  private static final long READ_BITS = 0444;

  private ScriptFixes() {}

  /** Lets whoever may read the file execute it. The mode may also hold for its neighbours. */
  static Optional<Fix> executable(EntryPoint entry, String path, Mount.MountedFile file) {
    Node source = entry.context().mountOf(path).map(Mount::source).orElseGet(Node::absent);
    // A volume of the pod outranks the template of the same name.
    Node volume =
        source
            .root()
            .each("spec", "runtime", "volumes")
            .filter(each -> each.get("name").text().equals(source.get("volumeName").text()))
            .findFirst()
            .map(each -> each.get("configMap").or(source))
            .orElse(source);
    Node written =
        volume
            .each("items")
            .filter(item -> item.get("key").text().equals(file.text().key()))
            .findFirst()
            .map(item -> item.get("mode"))
            .orElseGet(Node::absent)
            .or(volume.get("defaultMode"));
    String mode = "0" + Long.toOctalString(file.mode() | (file.mode() & READ_BITS) >> 2);
    String title = "Set `%s: %s`".formatted(written.key(), mode);
    Fix fix =
        written.isPresent()
            ? Fix.ofField(title, written, Fix.Edit.SET, mode)
            : Fix.ofField(title, volume.get("name"), Fix.Edit.ADD_BESIDE, "defaultMode: " + mode);
    return Optional.of(fix).filter(any -> volume.isMap() && (file.mode() & READ_BITS) != 0);
  }

  /** Starts a script with the interpreter that it names further down, or that its syntax needs. */
  static Fix shebang(Node script, Addon addon) {
    Matcher misplaced = SHEBANG.matcher(script.text());
    String line =
        misplaced.find()
            ? misplaced.group(1).strip()
            : Script.of(script.text(), addon).bashisms().isEmpty() ? "#!/bin/sh" : "#!/bin/bash";
    return new Fix(
        "Start the script with `" + line + "`",
        false,
        firstLine(script),
        Fix.Edit.PREPEND_LINE,
        firstLineOf(script).strip(),
        line,
        Optional.empty());
  }

  /** Names bash in the place that chooses a script's shell: a command, or a first line. */
  static Optional<Fix> bash(EntryPoint entry, ScriptRun run) {
    Set<Node> seen = new HashSet<>();
    Optional<ScriptRun> current = Optional.of(run);
    while (current.isPresent() && seen.add(current.get().holder())) {
      ScriptRun inner = current.get();
      Optional<ScriptCall.Mechanism> mechanism = mechanismOf(inner, entry);
      if (mechanism.filter(ScriptCall.Mechanism.SOURCED::equals).isEmpty()) {
        return mechanism.filter(each -> each != ScriptCall.Mechanism.INTERPRETED).isPresent()
            ? inShebang(inner.holder())
            : inCommand(entry, inner.from());
      }
      current =
          entry.trace().runs().stream()
              .filter(outer -> outer.holder().equals(inner.from().node()))
              .findFirst();
    }
    return Optional.empty();
  }

  private static Optional<ScriptCall.Mechanism> mechanismOf(ScriptRun run, EntryPoint entry) {
    return entry.trace().calls().stream()
        .filter(call -> call.step().place().equals(run.from()))
        .filter(call -> run.holder().equals(entry.context().files().get(call.path())))
        .map(ScriptCall::mechanism)
        .findFirst();
  }

  private static Optional<Fix> inShebang(Node script) {
    String line = firstLineOf(script);
    return line.startsWith("#!") ? inWords(firstLine(script), line.substring(2)) : Optional.empty();
  }

  private static Optional<Fix> inCommand(EntryPoint entry, Place from) {
    if (from.part() == Place.Portion.TEXT) {
      String rest = from.node().text().substring(from.start());
      Optional<Fix> inScript = inWords(from, rest.lines().findFirst().orElse(""));
      if (inScript.isPresent() || from.start() > 0) {
        return inScript;
      }
    }
    return entry.commandLine().stream()
        .filter(word -> SMALL_SHELL.matcher(word.text()).matches())
        .findFirst()
        .flatMap(word -> inWords(Place.of(word), word.text()));
  }

  private static Optional<Fix> inWords(Place place, String command) {
    return Stream.of(command.split("\\s+"))
        .map(SMALL_SHELL::matcher)
        .filter(Matcher::matches)
        .findFirst()
        .map(
            shell ->
                Fix.ofWord(
                    place, shell.group(), shell.group().substring(0, shell.start(1)) + "bash"));
  }

  private static Place firstLine(Node script) {
    return Place.inText(script, 0, firstLineOf(script).length());
  }

  private static String firstLineOf(Node script) {
    return script.text().lines().findFirst().orElse("");
  }
}

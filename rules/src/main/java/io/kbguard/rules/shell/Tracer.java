package io.kbguard.rules.shell;

import io.kbguard.rules.shell.Step.Demand;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Follows a command line into the addon's scripts and functions, and records each command.
 *
 * <p>Every branch is visited once, in order, and the last assignment wins. {@link ControlFlow}
 * decides which commands the script cannot do without.
 */
final class Tracer {
  private static final int MAX_STEPS = 50_000;
  private static final int MAX_CALL_DEPTH = 24;
  private static final Pattern FOREIGN_SHEBANG =
      Pattern.compile("#!(?![^\n]*\\b(ba|da|a|k|z)?sh\\b)");
  private static final Pattern ERREXIT_SHEBANG = Pattern.compile("#![^\n]* -[a-z]*e");
  // The usual ways to ask for the script's own folder.
  private static final Pattern DIRNAME = Pattern.compile("dirname (?:-- )?(/[^ $]*)/[^ /$]+");
  private static final Pattern CHANGE_FOLDER = Pattern.compile("cd (?:-- )?(/[^ $]*); pwd(?: -P)?");

  private final Sandbox sandbox;
  private final List<Step> steps = new ArrayList<>();
  private final Set<Place> gaps = new LinkedHashSet<>();
  private final Map<String, Syntax> parsed = new HashMap<>();
  private final Set<Syntax> active = Collections.newSetFromMap(new IdentityHashMap<>());
  private List<String> captured = new ArrayList<>();

  Tracer(Sandbox sandbox) {
    this.sandbox = sandbox;
  }

  Trace trace(List<Node> commandLine) {
    if (!commandLine.isEmpty()) {
      List<String> words =
          commandLine.stream().map(word -> sandbox.substitute(word.text())).toList();
      Invocation call = Invocation.of(words);
      Node holder = commandLine.get(Math.max(0, call.inline()));
      Frame frame = new Frame(holder, Demand.FAILS, Demand.FAILS, Demand.NONE, false, false);
      Need need = Need.success(Demand.FAILS);
      Shell shell = new Shell(sandbox.environment(), call.errexit());
      if (call.inline() >= 0) {
        // The text is parsed as written, so that offsets into it stay true.
        List<String> arguments = call.words().subList(1, call.words().size());
        shell.withArguments(
            arguments, () -> enter(parse(holder.text(), holder), shell, frame, need));
      } else {
        launch(call, new Redirects("", List.of()), Place.of(holder), shell, frame, need);
      }
    }
    return new Trace(List.copyOf(steps), List.copyOf(gaps));
  }

  /** What a command reads from and writes to. */
  record Redirects(String input, List<String> writes) {
    static final Redirects NONE = new Redirects("", List.of());
  }

  /** Records a simple command, follows it if it is the addon's own, and returns its text. */
  String command(Syntax command, Redirects redirects, Shell shell, Frame frame, Need need) {
    List<String> words = command.words().stream().map(word -> expand(word, shell, frame)).toList();
    if (words.isEmpty()) {
      return "";
    }
    if (words.get(0).equals("set")) {
      shell.set(words);
    }
    Place place = Place.inText(frame.script(), command.start(), command.end());
    int before = steps.size();
    launch(Invocation.of(words), redirects, place, shell, frame, need);
    String text = describe(steps.subList(before, steps.size()));
    captured.add(text);
    return text;
  }

  /** Records a test in brackets. */
  void test(Syntax test, Shell shell, Frame frame, Need need) {
    List<String> words = List.of(expand(test, shell, frame).split("\\s+"));
    record(
        words,
        Redirects.NONE,
        false,
        Place.inText(frame.script(), test.start(), test.end()),
        frame,
        need);
  }

  private void launch(
      Invocation call, Redirects redirects, Place place, Shell shell, Frame frame, Need need) {
    List<String> words = call.words();
    boolean sources = words.size() > 1 && call.program().matches("source|\\.");
    Shell.Body function = shell.functions.get(call.program());
    Optional<Node> file =
        sandbox
            .file(sources ? words.get(1) : call.program())
            .filter(script -> !FOREIGN_SHEBANG.matcher(script.text()).lookingAt());
    record(words, redirects, function != null || file.isPresent(), place, frame, need);
    if (function != null) {
      shell.withArguments(
          words,
          () -> enter(function.syntax(), shell, frame.calling(function.script(), need), need));
    } else if (file.isPresent() && sources) {
      enter(parse(file.get().text(), file.get()), shell, frame.calling(file.get(), need), need);
    } else if (file.isPresent()) {
      Node script = file.get();
      Shell child =
          new Shell(
              shell.variables,
              call.errexit() || ERREXIT_SHEBANG.matcher(script.text()).lookingAt());
      child.variables.put("0", call.program());
      child.variables.put("BASH_SOURCE", call.program());
      child.withArguments(
          words,
          () -> enter(parse(script.text(), script), child, frame.spawning(script, need), need));
    }
  }

  private void record(
      List<String> words,
      Redirects redirects,
      boolean followed,
      Place place,
      Frame frame,
      Need need) {
    Need found = Tests.looksForAbsence(words) ? need.negated() : need;
    Demand demand = frame.detached() ? Demand.DETACHED : found.onFailure();
    steps.add(
        new Step(
            words, Words.bounded(redirects.input()), redirects.writes(), demand, followed, place));
  }

  private void enter(Syntax body, Shell shell, Frame frame, Need need) {
    if (steps.size() > MAX_STEPS || active.size() > MAX_CALL_DEPTH) {
      gaps.add(Place.key(frame.script()));
    } else if (active.add(body)) {
      new ControlFlow(this, shell).run(body, frame, need);
      active.remove(body);
    }
  }

  private Syntax parse(String text, Node holder) {
    Syntax script = parsed.computeIfAbsent(text, ShellParser::parse);
    if (script.is("ERROR")) {
      gap(script, holder);
    }
    return script;
  }

  /** Notes text that the parser could not read. */
  void gap(Syntax unread, Node holder) {
    gaps.add(Place.inText(holder, unread.start(), unread.end()));
  }

  String expand(Syntax word, Shell shell, Frame frame) {
    return new Words(shell.variables, substitution -> capture(substitution, shell, frame))
        .expand(word);
  }

  private String capture(Syntax substitution, Shell shell, Frame frame) {
    String name = substitution.text().replaceAll("^\\$\\(|\\)$", "");
    if (sandbox.environment().containsKey(name)) {
      return sandbox.environment().get(name);
    }
    List<String> outer = captured;
    captured = new ArrayList<>();
    Frame inner = frame.spawning(frame.script(), Need.NONE);
    substitution.parts().forEach(part -> new ControlFlow(this, shell).run(part, inner, Need.NONE));
    String commands = String.join("; ", captured);
    captured = outer;
    for (Pattern idiom : List.of(DIRNAME, CHANGE_FOLDER)) {
      Matcher folder = idiom.matcher(commands);
      if (folder.matches()) {
        return folder.group(1);
      }
    }
    return Words.bounded("$(" + commands + ")");
  }

  /** Describes a command by what it runs in the end. */
  private static String describe(List<Step> steps) {
    return Words.bounded(
        steps.stream()
            .filter(step -> !step.followed())
            .limit(20)
            .map(Step::text)
            .collect(Collectors.joining("; ")));
  }
}

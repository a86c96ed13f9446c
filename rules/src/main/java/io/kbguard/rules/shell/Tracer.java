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
  private static final int MAX_STEPS = 15_000;
  private static final int MAX_CALL_DEPTH = 24;

  private static final int LONGEST_CAPTURE = 600;
  private static final Pattern SILENT = Pattern.compile("return|exit|break|continue|shift|sleep");
  private static final Pattern FOREIGN_SHEBANG =
      Pattern.compile("#!(?![^\n]*\\b(ba|da|a|k|z)?sh\\b)");
  private static final Pattern ERREXIT_SHEBANG = Pattern.compile("#![^\n]* -[a-z]*e");
  private static final Pattern FILTER = Pattern.compile("[ef]?grep|jq|awk");
  private static final Pattern QUOTED = Pattern.compile("'[^']*+'|\"[^\\\\\"]*+\"");
  // The one word that stands for all arguments.
  private static final Pattern SPREAD = Pattern.compile("\"?\\$\\{?[@*]}?\"?");
  // The usual ways to ask for the script's own folder.
  private static final Pattern DIRNAME = Pattern.compile("dirname (?:-- )?(/[^ $]*)/[^ /$]+");
  private static final Pattern CHANGE_FOLDER = Pattern.compile("cd (?:-- )?(/[^ $]*); pwd(?: -P)?");

  private final Sandbox sandbox;
  private final List<Step> steps = new ArrayList<>();
  private final Set<Place> gaps = new LinkedHashSet<>();
  private final Map<String, Syntax> parsed = new HashMap<>();
  private final Set<Syntax> active = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Set<Syntax> skipped = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Map<String, String> written = new HashMap<>();

  private List<String> captured = new ArrayList<>();
  private String lastCommand = "";

  Tracer(Sandbox sandbox) {
    this.sandbox = sandbox;
  }

  Trace trace(List<Node> commandLine) {
    if (!commandLine.isEmpty()) {
      List<String> words =
          commandLine.stream().map(word -> sandbox.substitute(word.text())).toList();
      Invocation call = Invocation.of(words);
      Node holder = commandLine.get(Math.max(0, call.inline()));
      Frame frame = Frame.of(holder);
      Need need = Need.success(Demand.FAILS);
      Shell shell = new Shell(sandbox.environment(), call.errexit());
      if (call.inline() >= 0) {
        // The text is parsed as written, so that offsets into it stay true.
        List<String> arguments = call.words().subList(1, call.words().size());
        shell.withArguments(
            arguments, true, () -> enter(parse(holder.text(), holder), shell, frame, need));
      } else {
        launch(new Launch(call, true, Redirects.NONE, Place.of(holder)), shell, frame, need);
      }
    }
    return new Trace(List.copyOf(steps), List.copyOf(gaps));
  }

  /** What a command reads from and writes to. */
  record Redirects(String input, List<String> writes) {
    static final Redirects NONE = new Redirects("", List.of());
  }

  /** {@code sure} says that no argument depends on a branch. */
  private record Launch(Invocation call, boolean sure, Redirects redirects, Place place) {}

  /** Records a simple command, follows it if it is the addon's own, and returns its text. */
  String command(Syntax command, Redirects redirects, Shell shell, Frame frame, Need need) {
    List<Syntax> origins = new ArrayList<>();
    List<String> words = new ArrayList<>();
    for (Syntax word : command.words()) {
      String text = expand(word, shell, frame);
      for (String part :
          SPREAD.matcher(word.text()).matches() ? text.split(" ", -1) : new String[] {text}) {
        origins.add(word);
        words.add(part);
      }
    }
    if (words.isEmpty()) {
      return "";
    }
    shell.builtIn(words);
    Invocation call = Invocation.of(List.copyOf(words));
    Place place = Place.inText(frame.script(), command.start(), command.end());
    // A wait that is cut short holds nothing up, unless its failure does.
    boolean mayGiveUp = words.get(0).endsWith("timeout") && need.onFailure() == Demand.NONE;
    Frame inner = frame.given(mayGiveUp ? Chance.UNLIKELY : Chance.ALWAYS);
    int before = steps.size();
    if (call.inline() >= 0 && QUOTED.matcher(origins.get(call.inline()).text()).matches()) {
      inline(origins.get(call.inline()), call, shell, inner, need);
    } else {
      launch(new Launch(call, shell.isSureOf(command), redirects, place), shell, inner, need);
    }
    String text = describe(steps.subList(before, steps.size()));
    redirects.writes().forEach(file -> written.put(file, text));
    shell.assign("?", Tests.statusOf(text), false);
    captured.add(text);
    lastCommand = text;
    return text;
  }

  /** Returns the text of the command or the test that was traced last. */
  String lastCommand() {
    return lastCommand;
  }

  /** Records a test in brackets. */
  void test(String text, Syntax at, Frame frame, Need need) {
    List<String> words = List.of(text.split("\\s+"));
    Place place = Place.inText(frame.script(), at.start(), at.end());
    record(words, Redirects.NONE, false, place, frame, need);
    lastCommand = Tests.looksForAbsence(words) ? "" : text;
  }

  /** Follows the quoted text of {@code sh -c}, padded so that offsets stay true. */
  private void inline(Syntax quoted, Invocation call, Shell shell, Frame frame, Need need) {
    String text =
        " ".repeat(quoted.start() + 1)
            + quoted.source().substring(quoted.start() + 1, quoted.end() - 1);
    Shell child = shell.child(call.errexit());
    child.withArguments(
        call.words().subList(1, call.words().size()),
        false,
        () ->
            enter(parse(text, frame.script()), child, frame.spawning(frame.script(), need), need));
  }

  private void launch(Launch launch, Shell shell, Frame frame, Need need) {
    Invocation call = launch.call();
    List<String> words = call.words();
    boolean sources = words.size() > 1 && call.program().matches("source|\\.");
    Shell.Body function = shell.functions.get(call.program());
    String path = shell.resolve(sources ? words.get(1) : call.program());
    Optional<Node> file =
        sandbox.file(path).filter(script -> !FOREIGN_SHEBANG.matcher(script.text()).lookingAt());
    boolean followed = function != null || file.isPresent();
    record(words, launch.redirects(), followed, launch.place(), frame, need);
    if (function != null) {
      shell.withArguments(
          words,
          launch.sure(),
          () -> enter(function.syntax(), shell, frame.calling(function.script(), need), need));
    } else if (file.isPresent() && sources) {
      enter(parse(file.get().text(), file.get()), shell, frame.calling(file.get(), need), need);
    } else if (file.isPresent()) {
      Node script = file.get();
      Shell child =
          shell.child(call.errexit() || ERREXIT_SHEBANG.matcher(script.text()).lookingAt());
      child.variables.put("0", path);
      child.variables.put("BASH_SOURCE", path);
      child.withArguments(
          words,
          launch.sure(),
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
    // A filter that reads a saved file is fed by the command that wrote it.
    String input =
        redirects.input().isEmpty() && words.size() > 2 && FILTER.matcher(words.get(0)).matches()
            ? written.getOrDefault(words.get(words.size() - 1), "")
            : redirects.input();
    steps.add(
        new Step(
            words, Words.bounded(input), redirects.writes(), frame.demand(found), followed, place));
  }

  private void enter(Syntax body, Shell shell, Frame frame, Need need) {

    // In branches that a new pod does not take, one look at each body is enough.
    if (frame.reach() == Chance.NEVER && !skipped.add(body)) {
      return;
    }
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
    return expand(word, shell, frame, Need.NONE);
  }

  /** {@code need} is what a command substitution in the word must meet. */
  String expand(Syntax word, Shell shell, Frame frame, Need need) {
    return new Words(shell.variables, substitution -> capture(substitution, shell, frame, need))
        .expand(word);
  }

  private String capture(Syntax substitution, Shell shell, Frame frame, Need need) {
    String name = substitution.text().strip().replaceAll("^\\$\\(|\\)$", "");
    if (sandbox.environment().containsKey(name)) {
      return sandbox.environment().get(name);
    }
    List<String> outer = captured;
    captured = new ArrayList<>();
    Frame inner = frame.spawning(frame.script(), need);
    String folderOutside = shell.resolve(".");
    substitution.parts().forEach(part -> new ControlFlow(this, shell).run(part, inner, need));
    if (!folderOutside.equals(shell.resolve("."))) {
      shell.assign("PWD", folderOutside, false);
    }
    captured.removeIf(String::isEmpty);
    String commands = String.join("; ", captured);
    captured = outer;
    for (Pattern idiom : List.of(DIRNAME, CHANGE_FOLDER)) {
      Matcher folder = idiom.matcher(commands);
      if (folder.matches()) {
        return folder.group(1);
      }
    }
    return Words.bounded("$(" + commands + ")", LONGEST_CAPTURE);
  }

  /** Describes a command by what it runs in the end. */
  private static String describe(List<Step> steps) {
    return Words.bounded(
        steps.stream()
            .filter(step -> !step.followed() && step.demand() != Demand.SKIPPED)
            .filter(step -> !SILENT.matcher(step.program()).matches())
            .limit(20)
            .map(Step::text)
            .collect(Collectors.joining("; ")));
  }
}

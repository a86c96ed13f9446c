package io.kbguard.rules.shell;

import io.kbguard.rules.model.Addon;
import io.kbguard.rules.shell.Step.Demand;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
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
  private static final int MAX_NESTING = 200;
  // Characters of script, counted again at each level of nesting and at each call.
  private static final long MAX_TEXT = 40_000_000;

  private static final int LONGEST_CAPTURE = 600;
  private static final Pattern SILENT = Pattern.compile("return|exit|break|continue|shift|sleep");
  private static final Pattern SHEBANG_FLAGS = Pattern.compile("#![^\n]*? (-[a-z]++)");
  private static final Pattern INTERPRETER =
      Pattern.compile("(.*/)?(python[0-9.]*|perl|ruby|node)");
  private static final Pattern DEFINITION = Pattern.compile("(?:^|[ ;])([A-Z]\\w*+)=");
  private static final Pattern PLAIN_PATH = Pattern.compile("/[\\w./@+-]++");
  private static final Pattern FILTER = Pattern.compile("[ef]?grep|jq|awk");
  private static final Pattern QUOTED = Pattern.compile("'[^']*+'|\"[^\\\\\"]*+\"");
  // The one word that stands for all arguments.
  private static final Pattern SPREAD = Pattern.compile("\"?\\$\\{?[@*]}?\"?");
  // The usual ways to ask for the script's own folder.
  private static final Pattern DIRNAME = Pattern.compile("dirname (?:-- )?(/[^ $]*)/[^ /$]+");
  private static final Pattern CHANGE_FOLDER = Pattern.compile("cd (?:-- )?(/[^ $]*); pwd(?: -P)?");

  private final Site site;
  private final Addon addon;
  private final Variables variables = new Variables();
  private final List<Call> calls = new ArrayList<>();
  private final Map<List<Object>, Run> runs = new LinkedHashMap<>();
  private final Set<Place> strayReturns = new LinkedHashSet<>();
  private final List<Step> steps = new ArrayList<>();
  private final Set<Place> gaps = new LinkedHashSet<>();

  private final Set<Syntax> active = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Set<Syntax> skipped = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Map<String, String> written = new HashMap<>();

  private List<String> captured = new ArrayList<>();
  private String lastCommand = "";

  private boolean blind;
  private int nesting;
  private long textLeft = MAX_TEXT;

  Tracer(Site site, Addon addon) {
    this.site = site;
    this.addon = addon;
  }

  Trace trace(List<Node> commandLine) {
    if (!commandLine.isEmpty()) {
      start(commandLine);
    }
    return new Trace(
        List.copyOf(steps),
        List.copyOf(gaps),
        List.copyOf(calls),
        List.copyOf(runs.values()),
        variables.unprovided(site.environment().keySet()),
        List.copyOf(strayReturns),
        blind);
  }

  private void start(List<Node> commandLine) {
    List<String> words =
        commandLine.stream()
            .map(word -> Sandbox.substitute(word.text(), site.environment()))
            .toList();
    Invocation call = Invocation.of(words);
    Node holder = commandLine.get(Math.min(words.size() - call.words().size(), words.size() - 1));
    Frame frame = Frame.of(holder);
    Need need = Need.success(Demand.FAILS);
    Shell runtime = new Shell("", site.environment(), variables);
    if (site.folder().startsWith("/")) {
      runtime.variables.put("PWD", site.folder());
    }
    if (call.inline() < 0) {
      launch(new Launch(call, true, Redirects.NONE, Place.of(holder)), runtime, frame, need);
      return;
    }
    // The text is parsed as written, so that offsets into it stay true.
    Shell shell = runtime.child(call.shell(), call.flags());
    shell.withArguments(
        call.words().subList(1, call.words().size()),
        true,
        () -> process(holder.text(), Place.of(commandLine.get(0)), shell, frame, need));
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
      boolean holdsCommand = words.isEmpty() && word.text().startsWith("$") && !text.contains("$(");
      for (String part :
          holdsCommand || SPREAD.matcher(word.text()).matches()
              ? text.split(" ", -1)
              : new String[] {text}) {
        origins.add(word);
        words.add(part);
      }
    }
    if (words.isEmpty()) {
      return "";
    }
    for (Syntax prefix : command.parts()) {
      if (prefix.is("variable_assignment")) {
        String setting = expand(prefix, shell, frame);
        define(setting);
        export(setting, frame);
      }
    }
    if (words.get(0).matches("env|eval")) {
      words.forEach(this::define);
    }
    shell.builtIn(words);
    Invocation call = Invocation.of(List.copyOf(words));
    Place place = frame.place(command);
    if (words.get(0).equals("return") && isFailure(words) && isStray(shell, frame, need)) {
      strayReturns.add(place);
    }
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
    record(words, Redirects.NONE, false, frame.place(at), frame, need);
    lastCommand = Tests.looksForAbsence(words) ? "" : text;
  }

  /** Follows the quoted text of {@code sh -c}, padded so that offsets stay true. */
  private void inline(Syntax quoted, Invocation call, Shell shell, Frame frame, Need need) {
    String text =
        " ".repeat(quoted.start() + 1)
            + quoted.source().substring(quoted.start() + 1, quoted.end() - 1);
    Shell child = shell.child(call.shell(), call.flags());
    child.functions.putAll(shell.functions);
    child.withArguments(
        call.words().subList(1, call.words().size()),
        false,
        () ->
            process(text, frame.place(quoted), child, frame.spawning(frame.script(), need), need));
  }

  private void launch(Launch launch, Shell shell, Frame frame, Need need) {
    Invocation call = launch.call();
    List<String> words = call.words();
    Shell.Body function = shell.functions.get(call.program());
    if (function != null) {
      record(words, launch.redirects(), true, launch.place(), frame, need);
      shell.withArguments(
          words,
          launch.sure(),
          () -> enter(function.syntax(), shell, frame.calling(function.script(), need), need));
      return;
    }
    boolean sources = words.size() > 1 && call.program().matches("source|\\.");
    boolean foreign = words.size() > 1 && INTERPRETER.matcher(call.program()).matches();
    String name = sources || foreign ? words.get(1) : call.program();
    Call.Way direct = shell.name.isEmpty() ? Call.Way.SPAWNED : Call.Way.EXECUTED;
    boolean handed = foreign || !call.shell().isEmpty();
    Call.Way way = sources ? Call.Way.SOURCED : handed ? Call.Way.INTERPRETED : direct;
    String path = locate(name, shell);
    Optional<Node> file =
        site.file(path)
            .map(Mount.File::text)
            .filter(
                script -> !foreign && Script.interpreter(script).map(Script::isShell).orElse(true));
    Step step = record(words, launch.redirects(), file.isPresent(), launch.place(), frame, need);
    // A bare name is looked up on the PATH.
    if (name.contains("/") && PLAIN_PATH.matcher(path).matches() && step.reach().live()) {
      calls.add(new Call(path, way, step));
    }
    blind |= sources && file.isEmpty() && step.reach().live();
    if (file.isPresent() && sources) {
      String outer = shell.variables.getOrDefault("BASH_SOURCE", "");
      shell.variables.put("BASH_SOURCE", path);
      run(file.get().text(), launch.place(), shell, frame.calling(file.get(), need), need);
      shell.variables.put("BASH_SOURCE", outer);
    } else if (file.isPresent()) {
      Node script = file.get();
      Shell child = handed ? shell.child(call.shell(), call.flags()) : shellFor(script, shell);
      child.variables.put("0", path);
      child.variables.put("BASH_SOURCE", path);
      child.withArguments(
          words,
          launch.sure(),
          () -> process(script.text(), launch.place(), child, frame.spawning(script, need), need));
    }
  }

  /** Where the working folder is not known, it is taken to be the root if a file is there. */
  private String locate(String name, Shell shell) {
    String path = shell.resolve(name);
    if (path.startsWith("/")) {
      return Sandbox.normalise(path);
    }
    String fromRoot = Sandbox.normalise(name);
    return path.startsWith("${PWD}/") && name.contains("/") && site.file(fromRoot).isPresent()
        ? fromRoot
        : path;
  }

  /** A file with no shebang is run by a copy of the shell that calls it. */
  private static Shell shellFor(Node script, Shell caller) {
    Matcher flags = SHEBANG_FLAGS.matcher(script.text());
    return caller.child(
        Script.interpreter(script).orElse(caller.name), flags.lookingAt() ? flags.group(1) : "");
  }

  /** Runs a shell's script, and then the functions that it has set as traps. */
  private void process(String text, Place from, Shell shell, Frame frame, Need need) {
    run(text, from, shell, frame, need);
    Frame trapped = frame.inBackground().given(Chance.OPEN, "trap", true);
    for (String handler : List.copyOf(shell.handlers)) {
      if (shell.functions.containsKey(handler)) {
        Launch launch = new Launch(Invocation.of(List.of(handler)), false, Redirects.NONE, from);
        launch(launch, shell, trapped, Need.NONE);
      }
    }
  }

  private void run(String text, Place from, Shell shell, Frame frame, Need need) {
    textLeft -= text.length();
    Script script = Script.of(text, addon);
    Node holder = frame.script();
    if (frame.here().live()) {
      runs.putIfAbsent(
          List.of(holder, script, shell.name),
          new Run(holder, script, shell.name, from, frame.here()));
    }
    ShellParser.Parsed parsed = script.parsed();
    parsed.omitted().forEach(part -> gaps.add(Place.inText(holder, part.start(), part.end())));
    parsed.unread().forEach(part -> gap(Place.inText(holder, part.start(), part.end())));
    enter(parsed.syntax(), shell, frame, need);
  }

  private static boolean isFailure(List<String> exit) {
    return exit.size() > 1 && !exit.get(1).equals("0");
  }

  /** Bash refuses a {@code return} outside a function, and goes on unless that failure counts. */
  private static boolean isStray(Shell shell, Frame frame, Need need) {
    return shell.name.equals("bash") && !frame.mayReturn() && need.isNone() && frame.here().live();
  }

  private Step record(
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
    String program = words.isEmpty() ? "" : words.get(0);
    Demand leaving =
        program.equals("exit")
            ? frame.onExit()
            : program.equals("return") ? frame.onReturn() : Demand.NONE;
    boolean fails = leaving.blocks() && isFailure(words) && !strayReturns.contains(place);
    Step step =
        new Step(
            words,
            Words.bounded(input),
            redirects.writes(),
            frame.demand(found),
            followed,
            place,
            frame.here(),
            fails);
    steps.add(step);
    if (step.isTest()) {
      probe(step.text());
    }
    if (!followed && !step.isLogging()) {
      export(step.text() + step.writes(), frame);
    }
    return step;
  }

  private void enter(Syntax body, Shell shell, Frame frame, Need need) {
    // In branches that a new pod does not take, one look at each body is enough.
    if (frame.reach().failsOnNewPod() && !skipped.add(body)) {
      return;
    }
    if (active.size() > MAX_CALL_DEPTH) {
      gap(Place.key(frame.script()));
    } else if (active.add(body)) {
      new ControlFlow(this, shell).run(body, frame, need);
      active.remove(body);
    }
  }

  /** Walks a statement, unless the trace has grown too long or too deep. */
  String withinLimits(Syntax statement, Frame frame, Supplier<String> walk) {
    textLeft -= statement.end() - statement.start() + 1;
    if (steps.size() > MAX_STEPS || textLeft < 0 || nesting > MAX_NESTING) {
      gap(Place.key(frame.script()));
      return "";
    }
    nesting++;
    String output = walk.get();
    nesting--;
    return output;
  }

  /** Notes text that was not read, and that may therefore define anything. */
  private void gap(Place unread) {
    gaps.add(unread);
    blind = true;
  }

  void read(String name, Read.Use use, Syntax at, Frame frame) {
    variables.read(new Read(name, use, frame.place(at), frame.here()));
  }

  void probe(String test) {
    variables.probe(test);
  }

  /** Notes a value that leaves the shell. */
  void export(String value, Frame frame) {
    if (frame.reach() != Chance.NEVER) {
      variables.use(value);
    }
  }

  /** Notes the variables that a text of the form {@code NAME=value} sets. */
  void define(String text) {
    DEFINITION.matcher(text).results().forEach(match -> variables.assign(match.group(1)));
  }

  String expand(Syntax word, Shell shell, Frame frame) {
    return expand(word, shell, frame, Need.NONE);
  }

  /** {@code need} is what a command substitution in the word must meet. */
  String expand(Syntax word, Shell shell, Frame frame, Need need) {
    Words.Listener listener =
        (name, use, at) ->
            read(name, use == Read.Use.PLAIN && shell.nounset ? Read.Use.STRICT : use, at, frame);
    return new Words(
            shell.variables, substitution -> capture(substitution, shell, frame, need), listener)
        .expand(word);
  }

  private String capture(Syntax substitution, Shell shell, Frame frame, Need need) {
    String name = substitution.text().strip().replaceAll("^\\$\\(|\\)$", "");
    if (site.environment().containsKey(name)) {
      return site.environment().get(name);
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

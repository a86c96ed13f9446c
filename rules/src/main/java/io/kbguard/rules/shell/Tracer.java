package io.kbguard.rules.shell;

import io.kbguard.rules.model.Addon;
import io.kbguard.rules.shell.Step.Demand;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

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

  private static final Pattern DEFINITION = Pattern.compile("(?:^|[ ;])([A-Z]\\w*+)=");
  private static final Pattern PLAIN_PATH = Pattern.compile("/[\\w./@+-]++");

  private static final Pattern QUOTED = Pattern.compile("'[^']*+'|\"[^\\\\\"]*+\"");

  private final Site site;
  private final Addon addon;
  private final Variables variables = new Variables();
  private final List<Call> calls = new ArrayList<>();
  private final Map<List<Object>, Run> runs = new LinkedHashMap<>();
  private final Set<Place> strayReturns = new LinkedHashSet<>();
  private final List<Step> steps = new ArrayList<>();
  private final Deeds deeds = new Deeds();
  private final Set<Place> gaps = new LinkedHashSet<>();

  private final Set<Syntax> active = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Set<Syntax> skipped = Collections.newSetFromMap(new IdentityHashMap<>());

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

  /** {@code sure} says that no argument depends on a branch. */
  private record Launch(Invocation call, boolean sure, Redirects redirects, Place place) {}

  /** Records a simple command, follows it if it is the addon's own, and returns its text. */
  String command(Syntax command, Redirects redirects, Shell shell, Frame frame, Need need) {
    List<Syntax> given = command.words();
    List<Syntax> origins = new ArrayList<>(given.size());
    List<String> words = new ArrayList<>(given.size());
    for (int i = 0; i < given.size(); i++) {
      Syntax word = given.get(i);
      String text = expand(word, shell, frame);
      boolean holdsCommand = i == 0 && word.startsWith("$") && !text.contains("$(");
      for (String part :
          holdsCommand || Words.isSpread(word) ? text.split(" ", -1) : new String[] {text}) {
        origins.add(word);
        words.add(part);
      }
    }
    for (int i = 0; command.parts().size() > given.size() && i < command.parts().size(); i++) {
      if (command.part(i).is(Syntax.Type.ASSIGNMENT)) {
        String setting = expand(command.part(i), shell, frame);
        define(setting);
        export(setting, frame);
      }
    }
    if (words.get(0).equals("env") || words.get(0).equals("eval")) {
      words.forEach(this::define);
    }
    shell.builtIn(words);
    Invocation call = Invocation.of(Collections.unmodifiableList(words));
    Place place = frame.place(command);
    if (words.get(0).equals("return") && Tests.isFailure(words) && isStray(shell, frame, need)) {
      strayReturns.add(place);
    }
    // A wait that is cut short holds nothing up, unless its failure does.
    boolean mayGiveUp = words.get(0).endsWith("timeout") && need.onFailure() == Demand.NONE;
    Frame inner = frame.given(mayGiveUp ? Chance.UNLIKELY : Chance.ALWAYS);
    deeds.begin();
    if (call.inline() >= 0 && QUOTED.matcher(origins.get(call.inline()).text()).matches()) {
      inline(origins.get(call.inline()), call, shell, inner, need);
    } else {
      launch(new Launch(call, shell.isSureOf(command), redirects, place), shell, inner, need);
    }
    String text = deeds.describe(redirects.writes());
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
    List<String> words = new TestWords(text);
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
    boolean sources =
        words.size() > 1 && (call.program().equals("source") || call.program().equals("."));
    boolean foreign = call.handsToAnotherLanguage();
    String name = sources || foreign ? words.get(1) : call.program();
    Call.Way direct = shell.name.isEmpty() ? Call.Way.SPAWNED : Call.Way.EXECUTED;
    boolean handed = foreign || !call.shell().isEmpty();
    Call.Way way = sources ? Call.Way.SOURCED : handed ? Call.Way.INTERPRETED : direct;
    String path = locate(name, shell);
    Optional<Node> file =
        fileAt(path)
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
      Shell child = handed ? shell.child(call.shell(), call.flags()) : shell.childFor(script);
      child.variables.put("0", path);
      child.variables.put("BASH_SOURCE", path);
      child.withArguments(
          words,
          launch.sure(),
          () -> process(script.text(), launch.place(), child, frame.spawning(script, need), need));
    }
  }

  private Optional<Node> fileAt(String path) {
    if (!path.startsWith("/")) {
      return Optional.empty();
    }
    return site.file(path).map(Mount.File::text);
  }

  /** Where the working folder is not known, it is taken to be the root if a file is there. */
  private String locate(String name, Shell shell) {
    String path = shell.resolve(name);
    if (path.startsWith("/")) {
      return Sandbox.normalise(path);
    }
    return name.contains("/")
            && path.startsWith("${PWD}/")
            && fileAt(Sandbox.normalise(name)).isPresent()
        ? Sandbox.normalise(name)
        : path;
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
    Script.Parsed parsed = script.parsed();
    parsed.unread().forEach(part -> gap(frame.place(part)));
    enter(parsed.tree(), shell, frame, need);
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

    String program = words.isEmpty() ? "" : words.get(0);
    Demand leaving =
        program.equals("exit")
            ? frame.onExit()
            : program.equals("return") ? frame.onReturn() : Demand.NONE;
    boolean fails = leaving.blocks() && Tests.isFailure(words) && !strayReturns.contains(place);
    Step step =
        new Step(
            words,
            Words.bounded(deeds.inputOf(words, redirects)),
            redirects.writes(),
            frame.demand(found),
            followed,
            place,
            frame.here(),
            fails);
    steps.add(step);
    if (step.isTest() || !followed) {
      note(step, frame);
    }
    return step;
  }

  private void note(Step step, Frame frame) {
    String text = step.text();
    if (step.isTest()) {
      probe(text);
    }
    if (step.followed()) {
      return;
    }
    if (!step.isLogging() && frame.reach() != Chance.NEVER) {
      variables.use(step);
    }
    deeds.add(step, text);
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

  /** Goes into a statement, unless the trace has grown too long or too deep. */
  boolean descend(Syntax statement, Frame frame) {
    textLeft -= statement.end() - statement.start() + 1;
    if (steps.size() > MAX_STEPS || textLeft < 0 || nesting > MAX_NESTING) {
      gap(Place.key(frame.script()));
      return false;
    }
    nesting++;
    return true;
  }

  void ascend() {
    nesting--;
  }

  /** Notes text that was not read, and that may therefore define anything. */
  private void gap(Place unread) {
    gaps.add(unread);
    blind = true;
  }

  void read(String name, Read.Use use, Syntax at, Frame frame) {
    variables.read(name, use, at, frame);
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
    return new Words(shell.variables) {
      @Override
      String capture(Syntax substitution) {
        return Tracer.this.capture(substitution, shell, frame, need);
      }

      @Override
      void unset(String name, Read.Use use, Syntax at) {
        read(name, use == Read.Use.PLAIN && shell.nounset ? Read.Use.STRICT : use, at, frame);
      }
    }.expand(word);
  }

  private String capture(Syntax substitution, Shell shell, Frame frame, Need need) {
    // Kubernetes fills in $(NAME) before a shell sees it.
    if (substitution.startsWith("$(")
        && substitution.commands().size() == 1
        && substitution.commands().get(0).parts().size() == 1) {
      String value =
          site.environment()
              .get(
                  substitution
                      .source()
                      .substring(substitution.start() + 2, substitution.end() - 1));
      if (value != null) {
        return value;
      }
    }
    List<String> outer = captured;
    captured = new ArrayList<>();
    Frame inner = frame.spawning(frame.script(), need);
    String folderOutside = shell.resolve(".");
    ControlFlow flow = new ControlFlow(this, shell);
    substitution.parts().forEach(part -> flow.run(part, inner, need));
    if (!folderOutside.equals(shell.resolve("."))) {
      shell.assign("PWD", folderOutside, false);
    }
    captured.removeIf(String::isEmpty);
    String commands = String.join("; ", captured);
    captured = outer;
    return Sandbox.folderPrintedBy(commands)
        .orElseGet(() -> Words.bounded(String.join("", "$(", commands, ")"), LONGEST_CAPTURE));
  }
}

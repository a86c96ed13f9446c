package io.kbguard.rules.shell.interpreter;

import io.kbguard.rules.model.Addon;
import io.kbguard.rules.pod.ContainerContext;
import io.kbguard.rules.pod.ContainerFiles;
import io.kbguard.rules.shell.syntax.Script;
import io.kbguard.rules.shell.syntax.SyntaxNode;
import io.kbguard.rules.shell.trace.Command;
import io.kbguard.rules.shell.trace.Invocation;
import io.kbguard.rules.shell.trace.PackedWords;
import io.kbguard.rules.shell.trace.ScriptCall;
import io.kbguard.rules.shell.trace.ScriptRun;
import io.kbguard.rules.shell.trace.TestCommands;
import io.kbguard.rules.shell.trace.Trace;
import io.kbguard.rules.shell.trace.TraceStep;
import io.kbguard.rules.shell.trace.TraceStep.FailureEffect;
import io.kbguard.rules.shell.trace.VariableRead;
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
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Follows a command line into the addon's scripts and functions, and records each command.
 *
 * <p>Every branch is visited once, in order, and the last assignment wins. {@link ControlFlow}
 * decides which commands the script cannot do without.
 */
public final class Tracer {
  private static final int MAX_STEPS = 15_000;
  private static final int MAX_CALL_DEPTH = 24;
  private static final int MAX_NESTING = 200;
  // Characters of script, counted again at each level of nesting and at each call.
  private static final long MAX_TEXT = 40_000_000;

  private static final Pattern DEFINITION = Pattern.compile("(?:^|[ ;])([A-Z]\\w*+)=");
  private static final Pattern PLAIN_PATH = Pattern.compile("/[\\w./@+-]++");

  private static final Pattern QUOTED = Pattern.compile("'[^']*+'|\"[^\\\\\"]*+\"");

  private final ContainerContext context;
  private final ScriptLookup lookup;
  private final Addon addon;
  private final VariableUses variables = new VariableUses();
  private final List<ScriptCall> calls = new ArrayList<>();
  private final Map<List<Object>, ScriptRun> runs = new LinkedHashMap<>();
  private final Set<Place> strayReturns = new LinkedHashSet<>();
  private final List<TraceStep> steps = new ArrayList<>();
  private final CommandHistory history = new CommandHistory();
  private final Set<Place> gaps = new LinkedHashSet<>();

  private final Set<SyntaxNode> active = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Set<SyntaxNode> skipped = Collections.newSetFromMap(new IdentityHashMap<>());

  private final LogWrites log = new LogWrites();
  private final LostStatuses lost = new LostStatuses(steps);
  private final Map<String, Integer> exports = new HashMap<>();
  private final CommandSubstitutions substitutions;
  private String lastCommand = "";

  private boolean blind;
  private int nesting;
  private long textLeft = MAX_TEXT;

  public Tracer(ContainerContext context, Addon addon) {
    this.context = context;
    lookup = new ScriptLookup(context);
    this.addon = addon;
    substitutions = new CommandSubstitutions(this, context.environment());
  }

  /** {@code parameters} are variables that come with each call, too late for {@code $(NAME)}. */
  public Trace trace(List<Node> commandLine, List<String> parameters) {
    if (!commandLine.isEmpty()) {
      start(commandLine, parameters);
    }
    return new Trace(
        List.copyOf(steps),
        List.copyOf(gaps),
        List.copyOf(calls),
        List.copyOf(runs.values()),
        variables.unprovided(context.environment().keySet()),
        List.copyOf(strayReturns),
        lost.found(),
        Map.copyOf(exports),
        log.found(),
        blind);
  }

  /** Returns the paths at which the trace has looked for a script. */
  List<String> pathsSought() {
    return lookup.sought();
  }

  private void start(List<Node> commandLine, List<String> parameters) {
    List<String> words =
        commandLine.stream()
            .map(word -> ContainerFiles.substitute(word.text(), context.environment()))
            .toList();
    Invocation call = Invocation.of(words);
    Node holder = commandLine.get(Math.min(words.size() - call.words().size(), words.size() - 1));
    StackFrame frame = StackFrame.of(holder);
    RequiredStatus need = RequiredStatus.success(FailureEffect.FAILS);
    ShellState runtime = new ShellState("", context.environment(), variables);
    parameters.forEach(name -> runtime.variables.put(name, "${" + name + "}"));
    if (context.folder().startsWith("/")) {
      runtime.variables.put("PWD", context.folder());
    }
    if (call.inline() < 0) {
      launch(new Launch(call, true, Redirections.NONE, Place.of(holder)), runtime, frame, need);
      return;
    }
    // The text is parsed as written, so that offsets into it stay true.
    ShellState shell = runtime.child(call.shell(), call.flags());
    shell.withArguments(
        call.words().subList(1, call.words().size()),
        true,
        () -> process(holder.text(), Place.of(commandLine.get(0)), shell, frame, need));
  }

  /** {@code sure} says that no argument depends on a branch. */
  private record Launch(Invocation call, boolean sure, Redirections redirections, Place place) {}

  /** Records a simple command, follows it if it is the addon's own, and returns its text. */
  String command(
      SyntaxNode command,
      Redirections redirections,
      ShellState shell,
      StackFrame frame,
      RequiredStatus need) {
    List<SyntaxNode> given = command.words();
    List<SyntaxNode> origins = new ArrayList<>(given.size());
    List<String> words = new ArrayList<>(given.size());
    for (int i = 0; i < given.size(); i++) {
      SyntaxNode word = given.get(i);
      String text = expand(word, shell, frame);
      boolean holdsCommand = i == 0 && word.startsWith("$") && !text.contains("$(");
      for (String part :
          holdsCommand || WordExpansion.isSpread(word)
              ? text.split(" ", -1)
              : new String[] {text}) {
        origins.add(word);
        words.add(part);
      }
    }
    for (int i = 0; command.parts().size() > given.size() && i < command.parts().size(); i++) {
      if (command.part(i).is(SyntaxNode.Type.ASSIGNMENT)) {
        String setting = expand(command.part(i), shell, frame);
        define(setting);
        export(command.part(i).part(0).text(), setting, frame);
        log.expanded(setting, command, shell, frame);
      }
    }
    if (words.get(0).equals("env") || words.get(0).equals("eval")) {
      words.forEach(this::define);
    }
    log.command(words, command, shell, frame);
    shell.builtIn(words);
    Invocation call = Invocation.of(Collections.unmodifiableList(words));
    Place place = frame.place(command);
    if (words.get(0).equals("return")
        && TestCommands.isFailure(words)
        && isStray(shell, frame, need)) {
      strayReturns.add(place);
    }
    // A wait that is cut short holds nothing up, unless its failure does.
    boolean mayGiveUp = words.get(0).endsWith("timeout") && need.onFailure() == FailureEffect.NONE;
    StackFrame inner = frame.given(mayGiveUp ? Likelihood.UNLIKELY : Likelihood.ALWAYS);
    history.begin();
    if (call.inline() >= 0 && QUOTED.matcher(origins.get(call.inline()).text()).matches()) {
      inline(origins.get(call.inline()), call, shell, inner, need);
    } else {
      launch(new Launch(call, shell.isSureOf(command), redirections, place), shell, inner, need);
    }
    String text = history.describe(redirections.writes());
    shell.assign("?", TestCommands.statusOf(text), false);
    substitutions.ran(text);
    lastCommand = text;
    return text;
  }

  /** Returns the text of the command or the test that was traced last. */
  String lastCommand() {
    return lastCommand;
  }

  /** Records a test in brackets. */
  void test(String text, SyntaxNode at, StackFrame frame, RequiredStatus need) {
    List<String> words = new PackedWords(text);
    record(words, Redirections.NONE, false, frame.place(at), frame, need);
    lastCommand = TestCommands.looksForAbsence(words) ? "" : text;
  }

  /** Follows the quoted text of {@code sh -c}, padded so that offsets stay true. */
  private void inline(
      SyntaxNode quoted, Invocation call, ShellState shell, StackFrame frame, RequiredStatus need) {
    String text =
        " ".repeat(quoted.start() + 1)
            + quoted.source().substring(quoted.start() + 1, quoted.end() - 1);
    ShellState child = shell.child(call.shell(), call.flags());
    child.functions.putAll(shell.functions);
    child.withArguments(
        call.words().subList(1, call.words().size()),
        false,
        () ->
            process(text, frame.place(quoted), child, frame.spawning(frame.script(), need), need));
  }

  private void launch(Launch launch, ShellState shell, StackFrame frame, RequiredStatus need) {
    Invocation call = launch.call();
    List<String> words = call.words();
    ShellState.FunctionBody function = shell.functions.get(call.program());
    if (function != null) {
      record(words, launch.redirections(), true, launch.place(), frame, need);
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
    ScriptCall.Mechanism direct =
        shell.name.isEmpty() ? ScriptCall.Mechanism.SPAWNED : ScriptCall.Mechanism.EXECUTED;
    boolean handed = foreign || !call.shell().isEmpty();
    ScriptCall.Mechanism mechanism =
        sources ? ScriptCall.Mechanism.SOURCED : handed ? ScriptCall.Mechanism.INTERPRETED : direct;
    String path = lookup.locate(name, shell);
    Optional<Node> file =
        lookup
            .fileAt(path)
            .filter(
                script -> !foreign && Script.interpreter(script).map(Script::isShell).orElse(true));
    TraceStep step =
        record(words, launch.redirections(), file.isPresent(), launch.place(), frame, need);
    lost.command(step, shell, frame, need);
    // A bare name is looked up on the PATH.
    if (name.contains("/") && PLAIN_PATH.matcher(path).matches() && step.reachability().live()) {
      calls.add(new ScriptCall(path, mechanism, step));
    }
    blind |= sources && file.isEmpty() && step.reachability().live();
    if (file.isPresent() && sources) {
      String outer = shell.variables.getOrDefault("BASH_SOURCE", "");
      shell.variables.put("BASH_SOURCE", path);
      run(file.get().text(), launch.place(), shell, frame.calling(file.get(), need), need);
      shell.variables.put("BASH_SOURCE", outer);
    } else if (file.isPresent()) {
      Node script = file.get();
      ShellState child = handed ? shell.child(call.shell(), call.flags()) : shell.childFor(script);
      child.variables.put("0", path);
      child.variables.put("BASH_SOURCE", path);
      child.withArguments(
          words,
          launch.sure(),
          () -> process(script.text(), launch.place(), child, frame.spawning(script, need), need));
    }
  }

  /** Runs a shell's script, and then the functions that it has set as traps. */
  private void process(
      String text, Place from, ShellState shell, StackFrame frame, RequiredStatus need) {
    run(text, from, shell, frame, need);
    StackFrame trapped = frame.inBackground().given(Likelihood.OPEN, "trap", true);
    for (String handler : List.copyOf(shell.handlers)) {
      if (shell.functions.containsKey(handler)) {
        Launch launch = new Launch(Invocation.of(List.of(handler)), false, Redirections.NONE, from);
        launch(launch, shell, trapped, RequiredStatus.NONE);
      }
    }
  }

  private void run(
      String text, Place from, ShellState shell, StackFrame frame, RequiredStatus need) {
    textLeft -= text.length();
    Script script = Script.of(text, addon);
    Node holder = frame.script();
    if (frame.here().live()) {
      runs.putIfAbsent(
          List.of(holder, script, shell.name),
          new ScriptRun(holder, script, shell.name, from, frame.here()));
    }
    Script.ParsedScript parsed = script.parsed();
    parsed.unread().forEach(part -> gap(frame.place(part)));
    enter(parsed.tree(), shell, frame, need);
  }

  /** Bash refuses a {@code return} outside a function, and goes on unless that failure counts. */
  private static boolean isStray(ShellState shell, StackFrame frame, RequiredStatus need) {
    return shell.name.equals("bash") && !frame.mayReturn() && need.isNone() && frame.here().live();
  }

  private TraceStep record(
      List<String> words,
      Redirections redirections,
      boolean followed,
      Place place,
      StackFrame frame,
      RequiredStatus need) {
    RequiredStatus found = TestCommands.looksForAbsence(words) ? need.negated() : need;

    String program = words.isEmpty() ? "" : words.get(0);
    FailureEffect leaving =
        program.equals("exit")
            ? frame.onExit()
            : program.equals("return") ? frame.onReturn() : FailureEffect.NONE;
    boolean fails =
        leaving.blocks() && TestCommands.isFailure(words) && !strayReturns.contains(place);
    TraceStep step =
        new TraceStep(
            new Command(
                words,
                WordExpansion.bounded(history.inputOf(words, redirections)),
                redirections.writes()),
            frame.failureEffect(found),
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

  private void note(TraceStep step, StackFrame frame) {
    String text = step.text();
    if (step.isTest()) {
      probe(text);
    }
    if (step.followed()) {
      return;
    }
    if (!step.isLogging() && frame.reachability() != Likelihood.NEVER) {
      variables.use(step);
    }
    history.add(step, text);
  }

  private void enter(SyntaxNode body, ShellState shell, StackFrame frame, RequiredStatus need) {
    // In branches that a new pod does not take, one look at each body is enough.
    if (frame.reachability().failsOnNewPod() && !skipped.add(body)) {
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
  boolean descend(SyntaxNode statement, StackFrame frame) {
    textLeft -= statement.end() - statement.start() + 1;
    if (steps.size() > MAX_STEPS || textLeft < 0 || nesting > MAX_NESTING) {
      gap(Place.key(frame.script()));
      return false;
    }
    nesting++;
    return true;
  }

  LogWrites log() {
    return log;
  }

  LostStatuses lost() {
    return lost;
  }

  void ascend() {
    nesting--;
  }

  /** Notes text that was not read, and that may therefore define anything. */
  private void gap(Place unread) {
    gaps.add(unread);
    blind = true;
  }

  void read(String name, VariableRead.WhenUnset use, SyntaxNode at, StackFrame frame) {
    variables.read(name, use, at, frame);
  }

  void probe(String test) {
    variables.probe(test);
  }

  /** Notes a value that leaves the shell. */
  void export(String name, String value, StackFrame frame) {
    if (frame.reachability() != Likelihood.NEVER) {
      exports.putIfAbsent(name, steps.size());
      variables.use(value);
    }
  }

  /** Notes the variables that a text of the form {@code NAME=value} sets. */
  void define(String text) {
    for (Matcher match = DEFINITION.matcher(text); match.find(); ) {
      variables.assign(match.group(1));
    }
  }

  String expand(SyntaxNode word, ShellState shell, StackFrame frame) {
    return expand(word, shell, frame, RequiredStatus.NONE);
  }

  /** {@code need} is what a command substitution in the word must meet. */
  String expand(SyntaxNode word, ShellState shell, StackFrame frame, RequiredStatus need) {
    return new WordExpansion(shell.variables) {
      @Override
      String capture(SyntaxNode substitution) {
        return substitutions.capture(substitution, shell, frame, need);
      }

      @Override
      void unset(String name, VariableRead.WhenUnset use, SyntaxNode at) {
        read(
            name,
            use == VariableRead.WhenUnset.PLAIN && shell.nounset
                ? VariableRead.WhenUnset.STRICT
                : use,
            at,
            frame);
      }
    }.expand(word);
  }
}

package io.kbguard.rules.shell.interpreter;

import io.kbguard.rules.shell.trace.TraceStep;
import io.kbguard.rules.shell.trace.TraceStep.FailureEffect;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The text of what a trace has done so far, by which a command or a saved file is described. */
final class CommandHistory {
  private static final int MAX_DESCRIBED = 20;
  private static final Set<String> SILENT =
      Set.of("return", "exit", "break", "continue", "shift", "sleep");
  private static final Set<String> FILTERS = Set.of("grep", "egrep", "fgrep", "jq", "awk");

  private final List<String> done = new ArrayList<>();
  private final Deque<Integer> starts = new ArrayDeque<>();
  private final Map<String, String> written = new HashMap<>();

  /** Takes a step that does something itself, and its text. */
  void add(TraceStep step, String text) {
    if (step.failureEffect() != FailureEffect.SKIPPED && !SILENT.contains(step.program())) {
      done.add(text);
    }
  }

  /** Begins a command, which may run others before it is described. */
  void begin() {
    starts.push(done.size());
  }

  /** Describes the latest command, and the files that it writes, by what it has run in the end. */
  String describe(List<String> writes) {
    int first = starts.pop();
    int end = Math.min(done.size(), first + MAX_DESCRIBED);
    String text =
        WordExpansion.bounded(
            end == first + 1 ? done.get(first) : String.join("; ", done.subList(first, end)));
    // The commands around this one are described by their first commands alone.
    int needed = starts.isEmpty() ? first : Math.max(first, starts.element() + MAX_DESCRIBED);
    if (needed < done.size()) {
      done.subList(needed, done.size()).clear();
    }
    for (int i = 0; i < writes.size(); i++) {
      written.put(writes.get(i), text);
    }
    return text;
  }

  /** A filter that reads a saved file is fed by the command that wrote it. */
  String inputOf(List<String> words, Redirections redirections) {
    return redirections.input().isEmpty() && words.size() > 2 && FILTERS.contains(words.get(0))
        ? written.getOrDefault(words.get(words.size() - 1), "")
        : redirections.input();
  }
}

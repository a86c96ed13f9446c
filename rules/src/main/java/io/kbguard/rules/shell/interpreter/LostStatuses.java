package io.kbguard.rules.shell.interpreter;

import io.kbguard.rules.shell.trace.LostStatus;
import io.kbguard.rules.shell.trace.TraceStep;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Collects the commands whose failure neither ends their script nor is tested. */
final class LostStatuses {
  private final List<TraceStep> steps;
  private final List<LostStatus> found = new ArrayList<>();

  /** {@code steps} is the list that the trace fills. */
  LostStatuses(List<TraceStep> steps) {
    this.steps = steps;
  }

  List<LostStatus> found() {
    return List.copyOf(found);
  }

  void command(TraceStep step, ShellState shell, StackFrame frame, RequiredStatus need) {
    if (need.isNone()
        && !shell.errexit
        && !frame.tested()
        && !frame.detached()
        && step.reachability().live()
        && !step.followed()) {
      found.add(new LostStatus(step, Optional.empty()));
    }
  }

  /** Returns the step that was traced last, if there is one. */
  Stream<TraceStep> latest() {
    return steps.isEmpty() ? Stream.empty() : Stream.of(steps.get(steps.size() - 1));
  }

  /** Takes the last step of each part of a pipeline that runs without {@code pipefail}. */
  void pipeline(List<TraceStep> stages) {
    for (int i = 0; i < stages.size() - 1; i++) {
      if (stages.get(i).reachability().live()) {
        found.add(new LostStatus(stages.get(i), Optional.of(stages.get(stages.size() - 1))));
      }
    }
  }
}

package io.kbguard.rules.backup;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.pod.Job;
import io.kbguard.rules.pod.JobStage;
import io.kbguard.rules.pod.ScriptFindings;
import io.kbguard.rules.shell.trace.LostStatus;
import io.kbguard.rules.shell.trace.TestCommands;
import io.kbguard.rules.shell.trace.Trace;
import io.kbguard.rules.shell.trace.TraceStep;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A backup or a restore that reports success although its data was not copied. */
public final class BackupSwallowsFailure implements Rule {
  private static final Set<String> NO_DATA =
      Set.of(
          "echo", "printf", "cat", "grep", "awk", "sed", "jq", "tr", "cut", "head", "tail", "sort",
          "tee", "date", "true", "yes");
  private static final int STEPS_TO_A_CHECK = 6;
  private static final int CHARACTERS_TO_A_CHECK = 600;

  @Override
  public String id() {
    return "backup-swallows-failure";
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    boolean continuous = resource.spec().get("backupType").text().equals("Continuous");
    for (Job job : Job.in(resource, addon)) {
      if (!job.stage().hasRepository() || job.stage() == JobStage.PRE_DELETE) {
        continue;
      }
      Trace trace = job.entry().trace();
      List<LostStatus> lost =
          trace.lostStatuses().stream()
              .filter(each -> carriesData(each) && !isCheckedLater(each, trace))
              .toList();
      // One setting cures the whole script, so one line stands for the others.
      lost.stream()
          .filter(each -> each.consumer().isPresent())
          .findFirst()
          .or(
              () ->
                  lost.stream()
                      .filter(any -> !continuous || job.stage() != JobStage.BACKUP)
                      .findFirst())
          .ifPresent(each -> report(job, each, findings));
    }
  }

  /** Notes and markers are pushed from {@code echo}, and pulled into filters. Data is not. */
  private static boolean carriesData(LostStatus lost) {
    Optional<Datasafed> own = Datasafed.of(lost.step());
    if (lost.consumer().isEmpty()) {
      return own.filter(
              call ->
                  call.pulls()
                      || (call.pushes()
                          && !call.step().input().matches("(?s)(echo|printf)\\b[^|]*")))
          .isPresent();
    }
    TraceStep consumer = lost.consumer().get();
    return own.isPresent()
        ? own.get().pulls() && !NO_DATA.contains(consumer.program())
        : Datasafed.of(consumer).filter(Datasafed::pushes).isPresent()
            && !NO_DATA.contains(lost.step().program());
  }

  private static boolean isCheckedLater(LostStatus lost, Trace trace) {
    TraceStep last = lost.consumer().orElse(lost.step());
    String script = last.place().node().text();
    int end = Math.min(script.length(), last.place().end());
    if (script
        .substring(end, Math.min(script.length(), end + CHARACTERS_TO_A_CHECK))
        .contains("PIPESTATUS")) {
      return true;
    }
    return lost.consumer().isEmpty()
        && trace.steps().stream()
            .dropWhile(step -> !step.equals(last))
            .limit(STEPS_TO_A_CHECK)
            .anyMatch(TestCommands::readsStatus);
  }

  private static void report(Job job, LostStatus lost, FindingCollector findings) {
    TraceStep step = lost.step();
    String command =
        Datasafed.of(step).map(call -> "datasafed " + call.verb()).orElse(step.program());
    ScriptFindings.at(
            findings,
            Severity.WARNING,
            step.place(),
            lost.consumer().isPresent()
                ? "%s loses a failure of `%s` in a pipeline without `pipefail`"
                : "%s goes on if `%s` fails",
            ScriptFindings.script(job.entry(), step.place()),
            command)
        .effect(
            job.stage() == JobStage.BACKUP
                ? "an empty or partial backup is recorded as Completed"
                : "the restore is reported as done, with data missing")
        .help("start the script with `set -eo pipefail`, or check the status");
  }
}

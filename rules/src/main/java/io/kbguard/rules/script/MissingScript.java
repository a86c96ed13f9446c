package io.kbguard.rules.script;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Fix;
import io.kbguard.rules.NameHints;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.pod.ContainerContext;
import io.kbguard.rules.pod.EntryPoint;
import io.kbguard.rules.pod.EntryPoints;
import io.kbguard.rules.pod.Job;
import io.kbguard.rules.pod.JobStage;
import io.kbguard.rules.pod.Mount;
import io.kbguard.rules.pod.ScriptFindings;
import io.kbguard.rules.shell.trace.ScriptCall;
import io.kbguard.rules.shell.trace.Trace;
import io.kbguard.rules.shell.trace.TraceStep;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A file that is run or sourced, but is not where the caller looks for it. */
public final class MissingScript implements Rule {
  public static final String ID = "missing-script";

  private static final int MAX_PATHS = 200;

  private static final Set<String> OPERATION_TOOLS = Set.of("kubectl", "patch-extras-status.sh");

  private record MissingFile(Severity severity, String reason, String cure, Optional<Fix> fix) {
    MissingFile(Severity severity, String reason, String cure) {
      this(severity, reason, cure, Optional.empty());
    }
  }

  @Override
  public String id() {
    return ID;
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    List<EntryPoint> entries = EntryPoints.of(resource, addon);
    boolean misnamed =
        addon.definition(resource).filter(MissingScript::namesNoSuchContainer).isPresent();
    for (EntryPoint entry : entries) {
      if (misnamed && entry.trigger() == EntryPoint.Trigger.ACTION) {
        continue;
      }
      Set<String> seen = new HashSet<>();
      for (ScriptCall call : entry.trace().calls()) {
        if (seen.size() < MAX_PATHS && seen.add(call.path())) {
          Optional<MissingFile> fault =
              Job.of(entry, addon)
                  .map(job -> faultOfJob(call, job, entries, addon))
                  .orElseGet(() -> fault(call, entry, entries, addon));
          if (fault.isPresent() && !isPrepared(call, entry.trace())) {
            report(call, entry, fault.get(), findings);
          }
        }
      }
    }
  }

  /** That is missing-container's finding, and leaves the actions' mounts unknown. */
  private static boolean namesNoSuchContainer(Definition definition) {
    return definition.actionContainer().isEmpty()
        && definition.actions().stream()
            .anyMatch(action -> action.exec().get("container").hasText());
  }

  private static Optional<MissingFile> faultOfJob(
      ScriptCall call, Job job, List<EntryPoint> all, Addon addon) {
    Optional<Mount> mount = job.entry().context().mountOf(call.path());
    if (job.stage() == JobStage.OPERATION
        && mount.filter(each -> each.path().equals(Job.OPERATION_TOOLS)).isPresent()) {
      boolean mayBeFilled =
          OPERATION_TOOLS.contains(call.name())
              || all.stream()
                  .anyMatch(
                      each ->
                          each.node().get("volumeMounts").textsOf("name").contains("ops-utils"));
      return mayBeFilled
          ? Optional.empty()
          : Optional.of(
              new MissingFile(
                  Severity.ERROR,
                  "an operation's pod has only KubeBlocks' own tools there",
                  "put the script's text into the command, or mount its volume elsewhere through"
                      + " `podInfoExtractors`"));
    }
    if (job.stage() != JobStage.OPERATION && job.targets().isEmpty()) {
      return Optional.empty();
    }
    boolean onlyInTarget =
        mount.isEmpty()
            && job.stage() != JobStage.EXEC
            && job.targets().stream()
                .flatMap(
                    each ->
                        each.containers().stream()
                            .map(container -> ContainerContext.of(each, container)))
                .anyMatch(context -> context.file(call.path()).isPresent());
    return onlyInTarget
        ? Optional.of(
            new MissingFile(
                Severity.ERROR,
                "only the target's pod mounts that file",
                "put the script's text into the command, or mount its volume into the job"))
        : fault(call, job.entry(), all, addon);
  }

  private static Optional<MissingFile> fault(
      ScriptCall call, EntryPoint entry, List<EntryPoint> all, Addon addon) {
    Optional<Mount> mount = entry.context().mountOf(call.path());
    if (mount.isEmpty()) {
      return unmounted(call, entry, all, addon);
    }
    Mount.MountedFile file = mount.get().files().get(call.path());
    if (file != null) {
      return file.text().text().isBlank()
              && !entry.isAction("memberJoin")
              && !entry.isAction("memberLeave")
          ? Optional.of(
              new MissingFile(
                  Severity.WARNING,
                  "that file is empty",
                  "check the path that the ConfigMap gives to `.Files.Get`: a wrong one yields no"
                      + " text"))
          : Optional.empty();
    }
    if (!mount.get().known()) {
      return Optional.empty();
    }
    List<String> keys =
        mount.get().files().values().stream().map(each -> each.text().key()).toList();
    return Optional.of(
        new MissingFile(
            Severity.ERROR,
            "the ConfigMap at `" + mount.get().path() + "` has no such key",
            NameHints.suggest(call.name(), keys, "add the key to the ConfigMap"),
            NameHints.onlyNear(call.name(), keys)
                .map(key -> Fix.ofWord(call.step().place(), call.name(), key))));
  }

  /** Outside every mount, a file may be the image's. It is not if it is plainly the chart's. */
  private static Optional<MissingFile> unmounted(
      ScriptCall call, EntryPoint entry, List<EntryPoint> all, Addon addon) {
    boolean lacksMounts =
        entry.trigger() == EntryPoint.Trigger.ACTION && entry.context().mounts().isEmpty();
    String cure =
        lacksMounts
            ? "name a container that mounts the scripts in `exec.container`"
            : "mount the volume that holds it there";
    String reason =
        lacksMounts
            ? "no action names a container to share mounts with"
            : "nothing is mounted there";
    boolean mountedElsewhere =
        all.stream()
            .anyMatch(
                other ->
                    other
                        .context()
                        .mountOf(call.path())
                        .filter(
                            mount ->
                                mount.files().containsKey(call.path())
                                    || (lacksMounts && mount.known()))
                        .isPresent());
    if (mountedElsewhere) {
      return Optional.of(new MissingFile(Severity.ERROR, reason, cure));
    }
    if (!isChartScript(call, addon)) {
      return Optional.empty();
    }
    Optional<String> namesake =
        entry.context().files().keySet().stream()
            .filter(path -> path.endsWith("/" + call.name()))
            .findFirst();
    if (namesake.filter(path -> isUsed(path, entry)).isPresent()) {
      return Optional.empty();
    }
    String folder = call.path().substring(0, call.path().lastIndexOf('/'));
    boolean certain =
        folder.matches("/[\\w-]*scripts?")
            || (entry.inToolsImage() && addon.sees(ResourceKind.COMPONENT_VERSION));
    if (!certain
        && namesake.filter(path -> all.stream().noneMatch(each -> isUsed(path, each))).isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        new MissingFile(
            certain ? Severity.ERROR : Severity.WARNING,
            namesake.map(path -> "the file is mounted as `" + path + "`").orElse(reason),
            namesake.map(path -> "use `" + path + "`").orElse(cure),
            namesake.map(path -> Fix.ofWord(call.step().place(), call.path(), path))));
  }

  private static boolean isChartScript(ScriptCall call, Addon addon) {
    return addon.all(ResourceKind.CONFIG_MAP).stream()
        .anyMatch(map -> map.node().get("data", call.name()).isPresent());
  }

  /** Whether the entry runs or copies the file, or does something with its whole folder. */
  private static boolean isUsed(String path, EntryPoint entry) {
    return entry.trace().firstLive(step -> uses(step, path)).isPresent();
  }

  private static boolean uses(TraceStep step, String path) {
    String folder = path.substring(0, path.lastIndexOf('/'));
    return step.words().stream()
        .anyMatch(
            word ->
                word.equals(path)
                    || word.equals(folder)
                    || word.startsWith(folder + "/*")
                    || word.equals(folder + "/."));
  }

  /** Whether a step before the first call of the file tests for it, or may put it there. */
  private static boolean isPrepared(ScriptCall call, Trace trace) {
    String path = call.path();
    TraceStep first =
        trace.calls().stream()
            .filter(each -> each.path().equals(path))
            .findFirst()
            .orElseThrow()
            .step();
    return trace.steps().stream()
        .takeWhile(step -> !step.equals(first))
        .anyMatch(
            step ->
                (step.isTest() && !step.failureEffect().blocks() && step.words().contains(path))
                    || (!step.program().equals("mkdir")
                        && step.outputs().stream().anyMatch(path::startsWith)));
  }

  private static void report(
      ScriptCall call, EntryPoint entry, MissingFile fault, FindingCollector findings) {
    TraceStep step = call.step();
    ScriptFindings.at(
            findings,
            fault.severity(),
            step.place(),
            "%s %s `%s`, but %s",
            ScriptFindings.script(entry, step.place()),
            call.mechanism() == ScriptCall.Mechanism.SOURCED ? "sources" : "runs",
            call.path(),
            fault.reason())
        .atMost(
            step.reachability().isCertain() || step.failureEffect().blocks()
                ? Severity.ERROR
                : Severity.WARNING)
        .effect("the script's work is not done; a file that is not there gives \"No such file\"")
        .help(fault.cure())
        .fix(fault.fix());
  }
}

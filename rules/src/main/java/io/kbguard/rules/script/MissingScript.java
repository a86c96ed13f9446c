package io.kbguard.rules.script;

import io.kbguard.rules.Findings;
import io.kbguard.rules.Names;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.Kind;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.shell.Blame;
import io.kbguard.rules.shell.Call;
import io.kbguard.rules.shell.Entries;
import io.kbguard.rules.shell.Entry;
import io.kbguard.rules.shell.Mount;
import io.kbguard.rules.shell.Step;
import io.kbguard.rules.shell.Trace;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A file that is run or sourced, but is not where the caller looks for it. */
public final class MissingScript implements Rule {
  private static final int MAX_PATHS = 200;

  private record Fault(Severity severity, String reason, String cure) {}

  @Override
  public String id() {
    return "missing-script";
  }

  @Override
  public void check(Resource resource, Addon addon, Findings findings) {
    List<Entry> entries = Entries.of(resource, addon);
    boolean misnamed =
        addon.definition(resource).filter(MissingScript::namesNoSuchContainer).isPresent();
    for (Entry entry : entries) {
      if (misnamed && entry.role() == Entry.Role.ACTION) {
        continue;
      }
      Set<String> seen = new HashSet<>();
      for (Call call : entry.trace().calls()) {
        if (entry.role() != Entry.Role.JOB && seen.size() < MAX_PATHS && seen.add(call.path())) {
          Optional<Fault> fault = fault(call, entry, entries, addon);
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

  private static Optional<Fault> fault(Call call, Entry entry, List<Entry> all, Addon addon) {
    Optional<Mount> mount = entry.site().mountOf(call.path());
    if (mount.isEmpty()) {
      return unmounted(call, entry, all, addon);
    }
    Mount.File file = mount.get().files().get(call.path());
    if (file != null) {
      return file.text().text().isBlank()
              && !entry.isAction("memberJoin")
              && !entry.isAction("memberLeave")
          ? Optional.of(
              new Fault(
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
        new Fault(
            Severity.ERROR,
            "the ConfigMap at `" + mount.get().path() + "` has no such key",
            Names.suggest(call.name(), keys, "add the key to the ConfigMap")));
  }

  /** Outside every mount, a file may be the image's. It is not if it is plainly the chart's. */
  private static Optional<Fault> unmounted(Call call, Entry entry, List<Entry> all, Addon addon) {
    boolean lacksMounts = entry.role() == Entry.Role.ACTION && entry.site().mounts().isEmpty();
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
                        .site()
                        .mountOf(call.path())
                        .filter(
                            mount ->
                                mount.files().containsKey(call.path())
                                    || (lacksMounts && mount.known()))
                        .isPresent());
    if (mountedElsewhere) {
      return Optional.of(new Fault(Severity.ERROR, reason, cure));
    }
    if (!isChartScript(call, addon)) {
      return Optional.empty();
    }
    Optional<String> namesake =
        entry.site().files().keySet().stream()
            .filter(path -> path.endsWith("/" + call.name()))
            .findFirst();
    if (namesake.filter(path -> isUsed(path, entry)).isPresent()) {
      return Optional.empty();
    }
    String folder = call.path().substring(0, call.path().lastIndexOf('/'));
    boolean certain =
        folder.matches("/[\\w-]*scripts?")
            || (entry.inToolsImage() && addon.sees(Kind.COMPONENT_VERSION));
    if (!certain
        && namesake.filter(path -> all.stream().noneMatch(each -> isUsed(path, each))).isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        new Fault(
            certain ? Severity.ERROR : Severity.WARNING,
            namesake.map(path -> "the file is mounted as `" + path + "`").orElse(reason),
            namesake.map(path -> "use `" + path + "`").orElse(cure)));
  }

  private static boolean isChartScript(Call call, Addon addon) {
    return addon.all(Kind.CONFIG_MAP).stream()
        .anyMatch(map -> map.node().get("data", call.name()).isPresent());
  }

  /** Whether the entry runs or copies the file, or does something with its whole folder. */
  private static boolean isUsed(String path, Entry entry) {
    return entry.trace().firstLive(step -> uses(step, path)).isPresent();
  }

  private static boolean uses(Step step, String path) {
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
  private static boolean isPrepared(Call call, Trace trace) {
    String path = call.path();
    Step first =
        trace.calls().stream()
            .filter(each -> each.path().equals(path))
            .findFirst()
            .orElseThrow()
            .step();
    return trace.steps().stream()
        .takeWhile(step -> !step.equals(first))
        .anyMatch(
            step ->
                (step.isTest() && !step.demand().blocks() && step.words().contains(path))
                    || (!step.program().equals("mkdir")
                        && step.outputs().stream().anyMatch(path::startsWith)));
  }

  private static void report(Call call, Entry entry, Fault fault, Findings findings) {
    Step step = call.step();
    Blame.at(
            findings,
            fault.severity(),
            step.place(),
            "%s %s `%s`, but %s",
            Blame.script(entry, step.place()),
            call.way() == Call.Way.SOURCED ? "sources" : "runs",
            call.path(),
            fault.reason())
        .atMost(
            step.reach().isCertain() || step.demand().blocks() ? Severity.ERROR : Severity.WARNING)
        .effect("the script's work is not done; a file that is not there gives \"No such file\"")
        .help(fault.cure());
  }
}

package io.kbguard.rules.reference;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Fix;
import io.kbguard.rules.NameHints;
import io.kbguard.rules.Rule;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Container;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.pod.ContainerContext;
import io.kbguard.rules.pod.ContainerFiles;
import io.kbguard.rules.pod.EntryPoints;
import io.kbguard.rules.pod.Mount;
import io.kbguard.rules.shell.trace.Trace;
import io.kbguard.rules.shell.trace.TraceStep;
import io.kbguard.rules.tree.Node;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A mount that is expected to hold something, while nothing declares or fills its volume. */
public final class MissingVolume implements Rule {
  private static final Pattern CONFIG_FLAG = Pattern.compile("--?(config|conf|defaults)[\\w.-]*");

  private static final List<String> CONTENTS = List.of("conf", "script");

  @Override
  public String id() {
    return "missing-volume";
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    addon.definition(resource).ifPresent(definition -> checkDefinition(definition, findings));
    JobVolumes.check(resource, addon, findings);
  }

  private static void checkDefinition(Definition definition, FindingCollector findings) {
    List<String> declared = definition.declaredVolumes();
    Set<String> reported = new HashSet<>();
    for (Container container : definition.allContainers()) {
      for (Node mount : container.mounts()) {
        String volume = mount.get("name").text();
        if (volume.isEmpty() || declared.contains(volume) || reported.contains(volume)) {
          continue;
        }
        Optional<String> meant =
            unmountedNamesake(definition, mount)
                .filter(any -> !isWritten(definition, container, mount));
        if ((meant.isPresent() || isRead(definition, container, mount))
            && !mayBeFilled(definition, container, mount)) {
          reported.add(volume);
          findings
              .warning(
                  mount.get("name"),
                  "`%s` reads from the volume `%s`, which nothing declares or fills",
                  container.name(),
                  volume)
              .effect(
                  "unless the Cluster supplies it, `"
                      + mount.get("mountPath").text()
                      + "` is an empty directory")
              .help(
                  meant
                      .or(() -> NameHints.closest(volume, declared))
                      .map(name -> "did you mean `" + name + "`?")
                      .orElse(
                          "name it as the `volumeName` of a config or script, or declare it in"
                              + " `runtime.volumes`"))
              .fix(Fix.reference(mount.get("name"), declared));
        }
      }
    }
  }

  /** Returns a volume that is declared and mounted nowhere, and that this mount is plainly for. */
  private static Optional<String> unmountedNamesake(Definition definition, Node mount) {
    List<String> mounted = definition.mountedVolumes();
    List<String> idle =
        definition.declaredVolumes().stream()
            .filter(
                name ->
                    !mounted.contains(name)
                        && !name.equals(definition.spec().get("tls", "volumeName").text()))
            .toList();
    String volume = mount.get("name").text();
    return NameHints.closest(volume, idle)
        .or(
            () ->
                idle.stream()
                    .filter(
                        name ->
                            CONTENTS.stream()
                                .anyMatch(word -> name.contains(word) && volume.contains(word)))
                    .findFirst());
  }

  private static boolean isWritten(Definition definition, Container container, Node mount) {
    String folder = ContainerFiles.normalise(mount.get("mountPath").text());
    return Trace.ofStart(definition, container)
        .firstLive(step -> step.outputs().stream().anyMatch(file -> file.startsWith(folder)))
        .isPresent();
  }

  /** A container that only reads from its own mount of the volume does not fill it. */
  private static boolean mayBeFilled(Definition definition, Container reader, Node mount) {
    String volume = mount.get("name").text();
    return definition.allContainers().stream()
        .anyMatch(
            container ->
                container.mounts().stream()
                    .anyMatch(
                        other ->
                            !other.equals(mount)
                                && other.get("name").text().equals(volume)
                                && !other.get("readOnly").isTrue()
                                && (container.isInit()
                                    ? !needsAtStart(definition, container, other)
                                    : !reader.isInit() && !isRead(definition, container, other))));
  }

  private static boolean isRead(Definition definition, Container reader, Node mount) {
    if (mount.get("readOnly").isTrue() || needsAtStart(definition, reader, mount)) {
      return true;
    }
    // Any other mention of the folder may be a write, and so may a script that is out of sight.
    String folder = ContainerFiles.normalise(mount.get("mountPath").text());
    Trace start = Trace.ofStart(definition, reader);
    List<Mount> mounts = ContainerContext.of(definition, reader).mounts();
    return start.gaps().isEmpty()
        && firstUse(start, folder).isEmpty()
        && EntryPoints.of(definition).stream()
            .filter(entry -> entry.context().mounts().equals(mounts))
            .flatMap(entry -> entry.trace().calls().stream())
            .anyMatch(call -> call.path().startsWith(folder + "/") && call.name().endsWith(".sh"));
  }

  private static boolean needsAtStart(Definition definition, Container reader, Node mount) {
    String folder = ContainerFiles.normalise(mount.get("mountPath").text());
    Trace start = Trace.ofStart(definition, reader);
    return start.gaps().isEmpty()
        && firstUse(start, folder).filter(step -> needsFileIn(step, folder)).isPresent();
  }

  private static Optional<TraceStep> firstUse(Trace trace, String folder) {
    return trace.steps().stream()
        .filter(
            step ->
                step.text().contains(folder)
                    || step.writes().stream().anyMatch(file -> file.startsWith(folder)))
        .findFirst();
  }

  private static boolean needsFileIn(TraceStep step, String folder) {
    Predicate<String> inside = path -> path.equals(folder) || path.startsWith(folder + "/");
    if (step.words().isEmpty() || step.outputs().stream().anyMatch(inside)) {
      return false;
    }
    List<String> words =
        step.words().stream().flatMap(word -> Arrays.stream(word.split("=", 2))).toList();
    boolean asConfig =
        IntStream.range(1, words.size())
            .anyMatch(
                i -> inside.test(words.get(i)) && CONFIG_FLAG.matcher(words.get(i - 1)).matches());
    boolean asInput =
        step.program().matches("source|\\.|cat|cp")
            && step.failureEffect().blocks()
            && words.stream().anyMatch(inside);
    return asConfig || asInput || inside.test(words.get(0));
  }
}

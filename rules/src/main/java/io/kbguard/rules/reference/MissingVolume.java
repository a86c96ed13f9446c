package io.kbguard.rules.reference;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.NameHints;
import io.kbguard.rules.Rule;
import io.kbguard.rules.model.Container;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.FileTemplate;
import io.kbguard.rules.pod.ContainerFiles;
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
import java.util.stream.Stream;

/** A mount that is expected to hold something, while nothing declares or fills its volume. */
public final class MissingVolume implements Rule.OfDefinitions {
  private static final Pattern CONFIG_FLAG = Pattern.compile("--?(config|conf|defaults)[\\w.-]*");

  @Override
  public String id() {
    return "missing-volume";
  }

  @Override
  public void check(Definition definition, FindingCollector findings) {
    List<String> declared = declared(definition);
    Set<String> reported = new HashSet<>();
    for (Container container : definition.allContainers()) {
      for (Node mount : container.mounts()) {
        String volume = mount.get("name").text();
        if (!volume.isEmpty()
            && !declared.contains(volume)
            && !reported.contains(volume)
            && staysEmpty(definition, container, mount)) {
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
                  NameHints.closest(volume, declared)
                      .map(name -> "did you mean `" + name + "`?")
                      .orElse(
                          "name it as the `volumeName` of a config or script, or declare it in"
                              + " `runtime.volumes`"));
        }
      }
    }
  }

  private static List<String> declared(Definition definition) {
    Node spec = definition.spec();
    return Stream.concat(
            Stream.concat(
                definition.names("volumes").stream(),
                spec.get("runtime", "volumes").textsOf("name").stream()),
            Stream.concat(
                definition.templates().stream().map(FileTemplate::volume),
                List.of(spec.get("tls", "volumeName").text()).stream()))
        .toList();
  }

  private static boolean staysEmpty(Definition definition, Container reader, Node mount) {
    String volume = mount.get("name").text();
    boolean othersMayWrite =
        definition.allContainers().stream()
            .map(Container::mounts)
            .flatMap(List::stream)
            .anyMatch(
                other ->
                    !other.equals(mount)
                        && other.get("name").text().equals(volume)
                        && !other.get("readOnly").isTrue());
    if (othersMayWrite) {
      return false;
    }
    if (mount.get("readOnly").isTrue()) {
      return true;
    }
    // Any other mention of the folder may be a write, and so may a script that is out of sight.
    String folder = ContainerFiles.normalise(mount.get("mountPath").text());
    Trace start = Trace.ofStart(definition, reader);
    Optional<TraceStep> firstUse = firstUse(start, folder);
    return start.gaps().isEmpty() && firstUse.filter(step -> needsFileIn(step, folder)).isPresent();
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

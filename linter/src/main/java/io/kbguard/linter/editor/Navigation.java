package io.kbguard.linter.editor;

import static java.util.Objects.requireNonNull;

import io.kbguard.linter.Analysis;
import io.kbguard.linter.render.ManifestSet;
import io.kbguard.linter.source.Location;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.pod.ContainerFiles;
import io.kbguard.rules.pod.EntryPoint;
import io.kbguard.rules.pod.EntryPoints;
import io.kbguard.rules.pod.VariableSource;
import io.kbguard.rules.shell.trace.ScriptCall;
import io.kbguard.rules.shell.trace.ScriptRun;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Leads from a command to its script, and from a variable to where it is set. */
public final class Navigation {
  private static final Pattern VARIABLE = Pattern.compile("\\$[{(]?[#!]?([A-Za-z_]\\w*+)");
  // What follows a variable or a template action is the end of a path.
  private static final Pattern PATH = Pattern.compile("[\\w./-]++");

  /**
   * One origin of a variable.
   *
   * @param description a whole sentence in Markdown
   */
  public record Origin(String variable, String description, Optional<Location> declaration) {}

  /** A place in the rendered objects that the cursor stands for, in one thing that runs it. */
  private record Use(Place place, EntryPoint entry, Addon addon, ManifestSet set) {}

  private final Analysis analysis;

  public Navigation(Analysis analysis) {
    this.analysis = analysis;
  }

  /** Returns the origins of the variable at the cursor, in each place where its script runs. */
  public List<Origin> origins(Cursor cursor) {
    return cursor.on(VARIABLE).stream()
        .flatMap(match -> uses(cursor, match).flatMap(use -> origins(match.group(1), use)))
        .distinct()
        .toList();
  }

  private static Stream<Origin> origins(String name, Use use) {
    return VariableSource.of(name, use.place(), use.entry(), use.addon()).stream()
        .map(
            source ->
                new Origin(
                    name, source.description(), source.declaration().map(use.set()::locate)));
  }

  /** Returns the declarations of the variable at the cursor, or the scripts of the path there. */
  public List<Location> definitions(Cursor cursor) {
    Stream<Location> found =
        cursor.on(VARIABLE).isPresent()
            ? origins(cursor).stream().flatMap(origin -> origin.declaration().stream())
            : cursor.on(PATH).stream()
                .flatMap(match -> uses(cursor, match).flatMap(use -> files(match.group(), use)));
    return found.distinct().toList();
  }

  private static Stream<Location> files(String path, Use use) {
    Map<String, Node> mounted = use.entry().context().files();
    String end = ContainerFiles.normalise(path);
    List<String> candidates = mounted.keySet().stream().filter(each -> each.endsWith(end)).toList();
    List<String> called =
        use.entry().trace().calls().stream()
            .map(ScriptCall::path)
            .filter(candidates::contains)
            .toList();
    return (called.isEmpty() ? candidates : called)
        .stream().map(each -> use.set().locate(firstLine(requireNonNull(mounted.get(each)))));
  }

  private static Place firstLine(Node file) {
    String text = file.text();
    return Place.inText(file, text.length() - text.stripLeading().length(), text.length());
  }

  private Stream<Use> uses(Cursor cursor, MatchResult word) {
    List<Use> uses = new ArrayList<>();
    for (ManifestSet set : analysis.sets()) {
      Addon addon = new Addon(set.resources(), set.target(), set.scope(), Addon.Surroundings.NONE);
      for (Resource resource : set.resources()) {
        for (EntryPoint entry : EntryPoints.of(resource, addon)) {
          texts(entry)
              .flatMap(text -> places(text, cursor, word))
              .filter(place -> cursor.isOnLineOf(set.locate(place)))
              .findFirst()
              .ifPresent(place -> uses.add(new Use(place, entry, addon, set)));
        }
      }
    }
    return uses.stream();
  }

  private static Stream<Node> texts(EntryPoint entry) {
    Stream<Node> values =
        Stream.concat(entry.node().each("env"), entry.node().each("exec", "env"))
            .map(each -> each.get("value"));
    return Stream.of(
            entry.commandLine().stream(),
            values,
            entry.trace().runs().stream().map(ScriptRun::holder))
        .flatMap(texts -> texts)
        .distinct();
  }

  /** Locating is slow, so it is left to the rendered lines that the cursor's line could give. */
  private static Stream<Place> places(Node holder, Cursor cursor, MatchResult word) {
    String text = holder.text();
    boolean templated = cursor.text().contains("{{");
    return Pattern.compile(Pattern.quote(word.group()))
        .matcher(text)
        .results()
        .filter(
            match ->
                templated
                    || !text.strip().contains("\n")
                    || cursor.text().contains(lineAt(text, match.start())))
        .map(match -> Place.inText(holder, match.start(), match.end()));
  }

  private static String lineAt(String text, int offset) {
    int end = text.indexOf('\n', offset);
    return text.substring(text.lastIndexOf('\n', offset) + 1, end < 0 ? text.length() : end)
        .strip();
  }
}

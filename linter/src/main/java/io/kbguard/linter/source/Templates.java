package io.kbguard.linter.source;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A chart's templates, from which the lines that one of them can emit are put in order. */
public final class Templates {
  private static final Pattern DEFINE = Pattern.compile("\\{\\{-?\\s*define\\s+\"([^\"]+)\"");
  private static final Pattern BLOCK =
      Pattern.compile("\\{\\{-?\\s*(if|range|with|define|block|end)\\b");
  private static final Pattern INCLUDE = Pattern.compile("\\b(?:include|template)\\s+\"([^\"]+)\"");
  private static final Pattern FILE =
      Pattern.compile("\\.Files\\.Get\\s+\"([^\"]+\\.(?:ya?ml|tpl))\"");
  private static final Pattern COMPUTED_INCLUDE =
      Pattern.compile("\\binclude\\s+\\(printf\\s+\"([^\"%]+)%");
  private static final Pattern NAME = Pattern.compile("name:[ \\t]*[\"']?([\\w.-]+)");
  private static final int MAX_LINES = 200_000;

  /**
   * A line that a template may emit.
   *
   * @param run tells apart the stretches of source, one for each inclusion
   */
  record TemplateLine(SourceFile file, int number, YamlLine shape, int run, int depth) {}

  private final Map<String, SourceFile> files;
  private final Map<String, LineRange> defines = new TreeMap<>();
  private final Map<String, TemplateDocuments> expanded = new HashMap<>();
  private final List<SourceFile> overrides;
  private @Nullable SourceLineIndex lines;
  private boolean indexed;
  private int runs;
  private int budget;

  /**
   * Indexes a chart.
   *
   * @param files its text files by their path below its folder, those of subcharts too
   * @param overrides the values files that it was rendered with
   */
  public Templates(Map<String, SourceFile> files, List<SourceFile> overrides) {
    this.overrides = overrides;
    this.files = files;
  }

  private void indexDefines() {
    indexed = true;
    // The parent chart's own definitions come last, and win.
    files.keySet().stream()
        .filter(path -> path.contains("templates/"))
        .sorted(Comparator.comparing(path -> path.startsWith("templates/")))
        .forEach(path -> indexDefines(file(path).orElseThrow()));
  }

  Optional<SourceFile> file(String path) {
    return Optional.ofNullable(files.get(path));
  }

  boolean holdsValues(SourceFile file) {
    return overrides.contains(file) || file.path().matches("(.*/)?values\\.yaml");
  }

  SourceLineIndex lines() {
    if (lines == null) {
      lines = new SourceLineIndex(files.values());
    }
    return lines;
  }

  /** Returns every literal {@code name:} in the templates, whether or not values turn it on. */
  public Set<String> names() {
    Set<String> names = new HashSet<>();
    files.forEach(
        (path, file) -> {
          String text = path.contains("templates/") ? file.text() : "";
          Matcher name = NAME.matcher(text);
          for (int at = text.indexOf("name:"); at >= 0; at = text.indexOf("name:", at + 1)) {
            int start = at;
            while (start > 0 && " \t-".indexOf(text.charAt(start - 1)) >= 0) {
              start--;
            }
            if ((start == 0 || text.charAt(start - 1) == '\n')
                && name.region(at, text.length()).lookingAt()) {
              names.add(name.group(1));
            }
          }
        });
    return names;
  }

  private void indexDefines(SourceFile file) {
    if (!file.text().contains("define")) {
      return;
    }
    String name = "";
    int first = 0;
    int depth = 0;
    for (int number = 1; number <= file.lines().size(); number++) {
      String line = file.line(number);
      int action = line.indexOf("{{");
      if (action >= 0) {
        Matcher define = DEFINE.matcher(line);
        if (line.contains("define") && define.find(action)) {
          name = define.group(1);
          first = number;
          depth = 0;
        }
        for (Matcher word = BLOCK.matcher(line).region(action, line.length()); word.find(); ) {
          depth += word.group(1).equals("end") ? -1 : 1;
        }
      }
      if (!name.isEmpty()) {
        defines.put(name, new LineRange(file, first, number));
        name = depth > 0 ? name : "";
      }
    }
  }

  /**
   * Returns the lines of each of a template's documents, with those of its helpers, files and
   * values where they belong.
   */
  TemplateDocuments expand(String path, SourceFile template) {
    if (!indexed) {
      indexDefines();
    }
    return expanded.computeIfAbsent(
        path,
        key -> {
          List<List<TemplateLine>> documents = new ArrayList<>(List.of(new ArrayList<>()));
          budget = MAX_LINES;
          expand(
              LineRange.whole(template),
              new CopiedValues(files, overrides, path),
              new HashSet<>(),
              documents);
          return new TemplateDocuments(documents);
        });
  }

  private void expand(
      LineRange stretch,
      CopiedValues values,
      Set<LineRange> open,
      List<List<TemplateLine>> documents) {
    if (budget < 0 || !open.add(stretch)) {
      return;
    }
    int run = runs++;
    for (int at = stretch.first(); at <= stretch.last(); at++) {
      int number = at;
      String text = stretch.file().line(number);
      budget--;
      if (text.startsWith("---")) {
        documents.add(new ArrayList<>());
      }
      List<TemplateLine> current = documents.get(documents.size() - 1);
      YamlLine.parse(text)
          .ifPresent(
              shape ->
                  current.add(new TemplateLine(stretch.file(), number, shape, run, open.size())));
      if (text.contains("{{")) {
        Stream.concat(inclusions(text), values.in(text))
            .toList()
            .forEach(included -> expand(included, values, open, documents));
      }
    }
    open.remove(stretch);
  }

  private Stream<LineRange> inclusions(String line) {
    if (line.indexOf('"') < 0) {
      return Stream.empty();
    }
    Stream<LineRange> helpers =
        INCLUDE
            .matcher(line)
            .results()
            .flatMap(match -> Stream.ofNullable(defines.get(match.group(1))));
    Stream<LineRange> whole =
        FILE.matcher(line)
            .results()
            .flatMap(match -> file(match.group(1)).stream())
            .map(LineRange::whole);
    Stream<LineRange> computed =
        COMPUTED_INCLUDE
            .matcher(line)
            .results()
            .flatMap(
                match ->
                    defines.entrySet().stream()
                        .filter(each -> each.getKey().startsWith(match.group(1))))
            .map(Map.Entry::getValue);
    return Stream.of(helpers, computed, whole).flatMap(Function.identity());
  }
}

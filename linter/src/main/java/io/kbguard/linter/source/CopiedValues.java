package io.kbguard.linter.source;

import io.kbguard.rules.tree.Documents;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.SyntaxException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Follows one template, line by line, to the parts of values files that its {@code toYaml} copies.
 */
final class CopiedValues {
  private static final Pattern BINDING =
      Pattern.compile("(?:\\b(?:with|range)|(\\$\\w+)\\s*:?=)\\s+\\$?\\.Values((?:\\.\\w+)++)");
  private static final Pattern REFERENCE =
      Pattern.compile("(?<![\\w)])(\\$?\\.Values\\b|\\$\\w++|(?=\\.))((?:\\.\\w+)*+)");

  private final Map<String, SourceFile> files;
  private final List<SourceFile> overrides;
  private final String chart;
  private final Map<String, String> bound = new HashMap<>(Map.of(".Values", "", "$.Values", ""));
  private final Map<SourceFile, Node> parsed = new HashMap<>();

  /** {@code template} is a path below the top chart's folder, and may lead into a subchart. */
  CopiedValues(Map<String, SourceFile> files, List<SourceFile> overrides, String template) {
    this.overrides = overrides;
    this.files = files;
    this.chart = template.substring(0, Math.max(0, template.indexOf("templates/")));
  }

  /** Returns what a line may copy. Lines must be given in their order. */
  Stream<LineRange> in(String line) {
    boolean binds =
        line.contains(".Values")
            && (line.contains("=") || line.contains("with") || line.contains("range"));
    Matcher binding = BINDING.matcher(line);
    while (binds && binding.find()) {
      bound.put(binding.group(1) == null ? "" : binding.group(1), binding.group(2));
    }
    if (!line.contains("toYaml")) {
      return Stream.empty();
    }
    return REFERENCE
        .matcher(line)
        .results()
        .filter(reference -> bound.containsKey(reference.group(1)))
        .map(reference -> bound.get(reference.group(1)) + reference.group(2))
        .filter(path -> !path.isEmpty())
        .distinct()
        .flatMap(path -> definitions(path.substring(1)).stream());
  }

  /** A subchart's value may be set by each chart above it. What wins comes first. */
  private List<LineRange> definitions(String path) {
    List<LineRange> found = new ArrayList<>();
    for (int at = 0; at >= 0; at = nextChart(at)) {
      String below = chart.substring(at).replace("charts/", "").replace('/', '.');
      List<SourceFile> sources = new ArrayList<>(at == 0 ? overrides : List.of());
      Collections.reverse(sources);
      Optional.ofNullable(files.get(chart.substring(0, at) + "values.yaml"))
          .ifPresent(sources::add);
      for (SourceFile file : sources) {
        linesOf(file, path.startsWith("global.") ? path : below + path).ifPresent(found::add);
      }
    }
    return found;
  }

  private int nextChart(int from) {
    int end = chart.indexOf('/', from + "charts/".length());
    return end < 0 ? -1 : end + 1;
  }

  private Optional<LineRange> linesOf(SourceFile file, String path) {
    Node value = parsed.computeIfAbsent(file, CopiedValues::parse).get(path.split("\\."));
    int[] last = {0};
    value.walk(node -> last[0] = Math.max(last[0], node.span().line()));
    return value.isMap() || value.isList()
        ? Optional.of(new LineRange(file, value.keySpan().line() + 1, last[0]))
        : Optional.empty();
  }

  private static Node parse(SourceFile file) {
    try {
      return Documents.read(file.text()).stream().findFirst().orElseGet(Node::absent);
    } catch (SyntaxException e) {
      // Helm has accepted the file. A finding then points at the line that copies the value.
      return Node.absent();
    }
  }
}

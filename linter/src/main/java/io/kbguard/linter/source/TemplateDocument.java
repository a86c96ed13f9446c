package io.kbguard.linter.source;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The lines that a template may emit for one of its documents, indexed by their keys and values.
 */
final class TemplateDocument {
  private final List<Templates.TemplateLine> lines;
  private final Map<YamlLine.Content, List<Integer>> literal = new HashMap<>();
  private final Map<String, List<Integer>> templated = new HashMap<>();
  private final Map<Integer, Integer> blockEnds = new HashMap<>();

  TemplateDocument(List<Templates.TemplateLine> lines) {
    this.lines = lines;
    for (int i = 0; i < lines.size(); i++) {
      YamlLine shape = lines.get(i).shape();
      if (shape.isTemplated()) {
        templated.computeIfAbsent(shape.key(), any -> new ArrayList<>(1)).add(i);
      } else {
        literal.computeIfAbsent(shape.content(), any -> new ArrayList<>(1)).add(i);
      }
    }
  }

  List<Templates.TemplateLine> lines() {
    return lines;
  }

  /** Returns what its lines without actions say. */
  Set<YamlLine.Content> literals() {
    return literal.keySet();
  }

  /** Returns the indexes of the lines without actions that say the same as a rendered one. */
  List<Integer> sameAs(YamlLine rendered) {
    return literal.getOrDefault(rendered.content(), List.of());
  }

  /** Returns the indexes of the lines with actions that have the key of a rendered one. */
  List<Integer> templatedFor(YamlLine rendered) {
    return templated.getOrDefault(rendered.key(), List.of());
  }

  /** Returns the index after the last line that can lie below the key at an index. */
  int endOfBlock(int index) {
    return blockEnds.computeIfAbsent(index, this::findEndOfBlock);
  }

  private int findEndOfBlock(int index) {
    Templates.TemplateLine key = lines.get(index);
    for (int i = index + 1; i < lines.size(); i++) {
      Templates.TemplateLine line = lines.get(i);
      // A helper may end with the key, and leave its content to the caller.
      if (line.depth() < key.depth() && i > index + 1 && line.shape().indent() == 0) {
        return i;
      }
      if (line.run() == key.run()
          && line.shape().indent() <= key.shape().indent()
          && !line.shape().key().equals(key.shape().key())) {
        return i;
      }
    }
    return lines.size();
  }
}

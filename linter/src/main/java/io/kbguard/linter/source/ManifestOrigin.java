package io.kbguard.linter.source;

import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import io.kbguard.rules.tree.Span;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/** A manifest that is its own source. */
public final class ManifestOrigin implements DocumentOrigin {
  private final SourceFile file;
  private final Map<Node, ScriptLines> scripts = new HashMap<>();

  public ManifestOrigin(SourceFile file) {
    this.file = file;
  }

  public SourceFile file() {
    return file;
  }

  @Override
  public Location locate(Place place) {
    Node node = DocumentOrigin.written(place.node());
    Span value = node.span();
    if (place.part() == Place.Portion.TEXT) {
      ScriptExcerpt excerpt =
          ScriptExcerpt.of(place, scripts.computeIfAbsent(place.node(), ScriptLines::new));
      int expected = value.line() + 1 + excerpt.index();
      if (expected <= value.endLine()
          && file.line(expected).strip().equals(excerpt.lines().get(excerpt.index()))) {
        return Location.of(file, expected, excerpt.fragment(), 0);
      }
      int line =
          IntStream.rangeClosed(value.line(), value.endLine())
              .filter(at -> file.line(at).contains(excerpt.fragment()))
              .findFirst()
              .orElse(value.line());
      return Location.of(file, line, excerpt.fragment(), 0);
    }
    // An alias has its key here, and its value at the anchor.
    boolean valueIsHere =
        node.equals(place.node())
            && value.line() >= node.keySpan().line()
            && value.line() == value.endLine();
    Span span =
        node.keySpan().line() == 0 || (place.part() == Place.Portion.VALUE && valueIsHere)
            ? value
            : node.keySpan();
    return span.line() == span.endLine() && span.endColumn() > span.column()
        ? new Location(file, span.line(), span.column(), span.endColumn() - span.column())
        : Location.of(file, Math.max(1, span.line()), "", 0);
  }
}

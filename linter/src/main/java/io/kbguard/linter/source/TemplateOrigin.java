package io.kbguard.linter.source;

import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A document that Helm rendered. Helm names the template but no line, so the line is found by
 * aligning the two texts, from the document's root down to the place.
 */
public final class TemplateOrigin implements DocumentOrigin {
  private final Templates templates;
  private final String templatePath;
  private final SourceFile template;
  private final SourceFile rendered;
  private final Node document;
  private final Optional<TemplateOrigin> previous;
  // Each definition that runs a script asks for the same places in it.
  private final Map<Place, Location> located = new HashMap<>();
  private @Nullable Section section;

  /** One of the template's documents, aligned with this one. */
  private record Section(int index, List<Templates.TemplateLine> lines, LineAlignment alignment) {}

  /**
   * Takes a document of a template's output.
   *
   * @param path the template's path below the chart's folder
   * @param previous the document that the same template rendered before this one
   */
  public TemplateOrigin(
      Templates templates,
      String path,
      SourceFile rendered,
      Node document,
      Optional<TemplateOrigin> previous) {
    this.previous = previous;
    this.templates = templates;
    this.templatePath = path;
    this.template = templates.file(path).orElse(rendered);
    this.rendered = rendered;
    this.document = document;
  }

  @Override
  public Location locate(Place place) {
    return located.computeIfAbsent(place, this::search);
  }

  private Location search(Place place) {
    Location holder = locateNode(place);
    if (place.part() != Place.Portion.TEXT) {
      return holder;
    }
    Comparator<Location> nearHolder =
        Comparator.comparing((Location at) -> !at.file().path().endsWith("/" + place.node().key()))
            .thenComparing(at -> !at.file().equals(holder.file()) || at.line() < holder.line())
            .thenComparing(at -> Math.abs(at.line() - holder.line()));
    ScriptExcerpt excerpt = ScriptExcerpt.of(place);
    Optional<Location> below = excerpt.findBelow(holder);
    return below
        .filter(at -> excerpt.lines().size() == 1)
        .or(() -> excerpt.findIn(templates.files(), nearHolder))
        .or(() -> below)
        .orElse(holder);
  }

  /** Returns the template's document that fits best. Equal ones were rendered in their order. */
  private Section section() {
    if (section == null) {
      Map<Integer, YamlLine> own = renderedLines();
      List<List<Templates.TemplateLine>> all = templates.expand(templatePath, template);
      List<Section> sections =
          IntStream.range(0, all.size())
              .mapToObj(i -> new Section(i, all.get(i), new LineAlignment(own, all.get(i))))
              .toList();
      long[] fits = sections.stream().mapToLong(each -> each.alignment().fit()).toArray();
      long top = LongStream.of(fits).max().orElse(0);
      List<Section> best = sections.stream().filter(each -> fits[each.index()] == top).toList();
      int after =
          best.size() > 1 ? previous.map(origin -> origin.section().index()).orElse(-1) : -1;
      section = best.stream().filter(each -> each.index() > after).findFirst().orElse(best.get(0));
    }
    return section;
  }

  private Location locateNode(Place place) {
    List<Templates.TemplateLine> lines = section().lines();
    LineAlignment alignment = section().alignment();
    Node target = DocumentOrigin.written(place.node());
    Deque<Node> path = new ArrayDeque<>();
    for (Node node = target; node.parent().isPresent(); node = node.parent().get()) {
      path.push(node);
    }
    int found = alignment.best(lineOf(document.get("kind")), 0, lines.size()).orElse(-1);
    int from = 0;
    int to = lines.size();
    boolean exact = false;
    Node lastFound = document;
    for (Node node : path) {
      // What an alias stands for is written at its anchor, outside the block.
      if (lineOf(node) < lineOf(node.parent().orElseThrow())) {
        from = 0;
        to = lines.size();
      }
      OptionalInt index = alignment.best(lineOf(node), from, to);
      exact = index.isPresent();
      if (exact) {
        found = index.getAsInt();
        lastFound = node;
        // An item's first line may be one of several alternatives, so only a key bounds the rest.
        // Nor does a key of copied values, which Helm merges from several files.
        boolean opensBlock =
            !node.key().isEmpty()
                && lines.get(found).shape().key().equals(node.key())
                && !templates.holdsValues(lines.get(found).file());
        from = opensBlock ? found : from;
        to = opensBlock ? Math.min(to, endOfBlock(lines, found)) : to;
      }
    }
    if (found < 0) {
      return Location.of(template, 1, "", 0);
    }
    Templates.TemplateLine line = lines.get(found);
    // The items of a flow list that spans lines have no key and no dash to be aligned by.
    int counted = line.number() + lineOf(target) - lineOf(lastFound);
    if (!exact
        && target.hasText()
        && line.file().line(counted).strip().equals(rendered.line(lineOf(target)).strip())) {
      return Location.of(line.file(), counted, target.text(), 0);
    }
    return mark(line, exact && target.equals(place.node()) ? place : Place.key(Node.absent()));
  }

  private static Location mark(Templates.TemplateLine line, Place place) {
    YamlLine shape = line.shape();
    boolean sameKey = place.node().key().isEmpty() || place.node().key().equals(shape.key());
    if (place.part() == Place.Portion.KEY) {
      return Location.of(line.file(), line.number(), sameKey ? shape.key() : place.node().key(), 0);
    }
    boolean inFlow = shape.value().matches("\\[.*|\\{(?!\\{).*");
    return Location.of(
        line.file(),
        line.number(),
        inFlow ? place.node().text() : shape.value(),
        shape.valueColumn());
  }

  /** Returns the index after the last line that can lie below the key at an index. */
  private static int endOfBlock(List<Templates.TemplateLine> lines, int index) {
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

  private static int lineOf(Node node) {
    return node.keySpan().line() > 0 ? node.keySpan().line() : node.span().line();
  }

  private Map<Integer, YamlLine> renderedLines() {
    Map<Integer, YamlLine> lines = new HashMap<>();
    Consumer<Node> add =
        node ->
            lines.computeIfAbsent(
                lineOf(node), number -> YamlLine.parse(rendered.line(number)).orElse(null));
    document.walk(
        node -> {
          add.accept(node);
          node.duplicates().forEach(duplicate -> duplicate.replaced().walk(add));
        });
    return lines;
  }
}

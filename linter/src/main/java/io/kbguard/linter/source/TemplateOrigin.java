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
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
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
  private final Map<Node, ScriptLines> scripts = new HashMap<>();
  private @Nullable Section section;

  /** One of the template's documents, aligned with this one. */
  private record Section(int index, TemplateDocument source, LineAlignment alignment) {}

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
    ScriptExcerpt excerpt =
        ScriptExcerpt.of(place, scripts.computeIfAbsent(place.node(), ScriptLines::new));
    Supplier<Optional<Location>> below = () -> excerpt.findBelow(holder);
    Supplier<Optional<Location>> anywhere = () -> excerpt.findIn(templates.lines(), nearHolder);
    return (excerpt.lines().size() == 1 ? below.get().or(anywhere) : anywhere.get().or(below))
        .orElse(holder);
  }

  /** Returns the template's document that fits best. Equal ones were rendered in their order. */
  private Section section() {
    if (section == null) {
      TemplateDocuments all = templates.expand(templatePath, template);
      int last = all.areMany() ? previousIndex() : -1;
      SortedMap<Integer, YamlLine> own = renderedLines();
      List<Section> sections =
          (all.areMany() ? all.likely(own.values(), last) : all.indexes())
              .mapToObj(i -> new Section(i, all.get(i), new LineAlignment(own, all.get(i))))
              .toList();
      long top = sections.stream().mapToLong(each -> each.alignment().fit()).max().orElse(0);
      List<Section> best = sections.stream().filter(each -> each.alignment().fit() == top).toList();
      int after = best.size() > 1 ? previousIndex() : -1;
      section = best.stream().filter(each -> each.index() > after).findFirst().orElse(best.get(0));
    }
    return section;
  }

  /**
   * Aligns the earlier documents first to last, since a recursion through thousands is too deep.
   */
  private int previousIndex() {
    Deque<TemplateOrigin> unaligned = new ArrayDeque<>();
    for (var each = previous;
        each.isPresent() && each.get().section == null;
        each = each.get().previous) {
      unaligned.push(each.get());
    }
    unaligned.forEach(TemplateOrigin::section);
    return previous.map(origin -> origin.section().index()).orElse(-1);
  }

  private Location locateNode(Place place) {
    List<Templates.TemplateLine> lines = section().source().lines();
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
        to = opensBlock ? Math.min(to, section().source().endOfBlock(found)) : to;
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

  private static int lineOf(Node node) {
    return node.keySpan().line() > 0 ? node.keySpan().line() : node.span().line();
  }

  private SortedMap<Integer, YamlLine> renderedLines() {
    SortedMap<Integer, YamlLine> lines = new TreeMap<>();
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

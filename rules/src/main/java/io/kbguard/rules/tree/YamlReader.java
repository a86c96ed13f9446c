package io.kbguard.rules.tree;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.AliasEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.NodeEvent;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.parser.Parser;
import org.yaml.snakeyaml.parser.ParserImpl;

/** Builds trees from SnakeYAML's events, so that positions and repeated keys survive. */
final class YamlReader {
  private static final Set<String> TYPED_TAGS =
      Set.of(
          "tag:yaml.org,2002:int",
          "tag:yaml.org,2002:float",
          "tag:yaml.org,2002:bool",
          "tag:yaml.org,2002:null");

  private final Parser parser;
  private final UnaryOperator<String> strings;
  private final Map<String, Node> anchors = new HashMap<>();
  private final DocumentLimits limits = new DocumentLimits();

  private YamlReader(String text, UnaryOperator<String> strings) throws SyntaxException {
    this.strings = strings;
    LoaderOptions options = new LoaderOptions();
    options.setCodePointLimit(Integer.MAX_VALUE);
    parser = new ParserImpl(new TabTolerantReader(text), options);
  }

  static List<Node> read(String text, UnaryOperator<String> strings) throws SyntaxException {
    try {
      return new YamlReader(text, strings).documents();
    } catch (MarkedYAMLException e) {
      Mark at = e.getProblemMark();
      throw new SyntaxException(
          at == null ? 0 : at.getLine() + 1, "not valid YAML: " + e.getProblem());
    } catch (YAMLException | IllegalArgumentException e) {
      throw new SyntaxException(0, "not valid YAML: " + e.getMessage());
    }
  }

  private List<Node> documents() throws SyntaxException {
    List<Node> documents = new ArrayList<>();
    while (!parser.checkEvent(Event.ID.StreamEnd)) {
      if (parser.getEvent().is(Event.ID.DocumentStart)) {
        anchors.clear();
        Node document = node(0);
        if (document.isPresent()) {
          documents.add(document);
        }
      }
    }
    return documents;
  }

  private Node node(int depth) throws SyntaxException {
    NodeEvent event = (NodeEvent) parser.getEvent();
    Span span = span(event);
    if (event instanceof AliasEvent) {
      return alias(event.getAnchor(), span, depth);
    }
    limits.spend(depth, span);
    Node node;
    if (event instanceof ScalarEvent scalar) {
      boolean typed =
          scalar.getTag() == null ? scalar.isPlain() : TYPED_TAGS.contains(scalar.getTag());
      node =
          Node.scalar(
              typed ? Scalars.resolve(scalar.getValue()) : strings.apply(scalar.getValue()), span);
    } else {
      node = event.is(Event.ID.MappingStart) ? mapping(span, depth) : sequence(span, depth);
    }
    if (event.getAnchor() != null) {
      anchors.put(event.getAnchor(), node);
    }
    return node;
  }

  private Node alias(String anchor, Span at, int depth) throws SyntaxException {
    Node original = anchors.get(anchor);
    if (original == null) {
      throw new SyntaxException(
          at.line(), "not valid YAML: no anchor &" + anchor + " comes before");
    }
    limits.spendOnCopy(original, depth, at);
    return original.copy();
  }

  private Node sequence(Span span, int depth) throws SyntaxException {
    Node list = Node.list(span);
    while (!parser.checkEvent(Event.ID.SequenceEnd)) {
      list.add(node(depth + 1));
    }
    parser.getEvent();
    return list;
  }

  private Node mapping(Span span, int depth) throws SyntaxException {
    Node map = Node.map(span);
    Set<String> written = new HashSet<>();
    while (!parser.checkEvent(Event.ID.MappingEnd)) {
      boolean plain = parser.peekEvent() instanceof ScalarEvent scalar && scalar.isPlain();
      Node key = node(depth + 1);
      if (key.isMap() || key.isList()) {
        throw new SyntaxException(
            key.span().line(),
            "not valid YAML: a key must be a scalar. If this is a Helm template, check its chart");
      }
      Node value = node(depth + 1);
      if (plain && key.text().equals("<<")) {
        merge(value, map, key.span());
        continue;
      }
      Node replaced = map.put(key.text(), key.span(), value);
      if (!written.add(key.text()) && replaced != null) {
        map.noteDuplicate(replaced, value);
      }
    }
    parser.getEvent();
    return map;
  }

  /** As in Helm, a merge overwrites the keys above it, and the first of several sources wins. */
  private static void merge(Node value, Node into, Span at) throws SyntaxException {
    List<Node> sources = value.isList() ? value.items() : List.of(value);
    for (int i = sources.size() - 1; i >= 0; i--) {
      if (!sources.get(i).isMap()) {
        throw new SyntaxException(
            at.line(), "not valid YAML: << takes a mapping or a list of them");
      }
      sources.get(i).fields().forEach(field -> into.put(field.key(), field.keySpan(), field));
    }
  }

  private static Span span(Event event) {
    Mark start = event.getStartMark();
    Mark end = event.getEndMark();
    return new Span(
        start.getLine() + 1, start.getColumn() + 1, end.getLine() + 1, end.getColumn() + 1);
  }
}

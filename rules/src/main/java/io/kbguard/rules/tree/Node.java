package io.kbguard.rules.tree;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A value in a YAML or JSON document, which knows its parent and its position.
 *
 * <p>Navigation never fails. A missing field, a null and a step into the wrong type all give an
 * absent node, which has no text and no children, so that rules need not guard against misshapen
 * input: the schema rule reports that. A tree does not change once its reader has returned it.
 */
public final class Node {
  /** A key that a later one in the same mapping replaced. */
  public record Duplicate(Node replaced, Node winner) {}

  private final @Nullable Object scalar;
  private final @Nullable Map<String, Node> fields;
  private final @Nullable List<Node> items;
  private final Span span;
  private @Nullable Node parent;
  private String key = "";
  private Span keySpan = Span.NONE;
  private @Nullable List<Duplicate> duplicates;

  private Node(
      @Nullable Object scalar,
      @Nullable Map<String, Node> fields,
      @Nullable List<Node> items,
      Span span) {
    this.scalar = scalar;
    this.fields = fields;
    this.items = items;
    this.span = span;
  }

  /** Returns a node that stands for nothing. */
  public static Node absent() {
    return scalar(null, Span.NONE);
  }

  static Node scalar(@Nullable Object value, Span span) {
    return new Node(value, null, null, span);
  }

  static Node map(Span span) {
    // Most mappings have only a few fields, and a text may hold a million values.
    return new Node(null, new LinkedHashMap<>(4), null, span);
  }

  static Node list(Span span) {
    return new Node(null, null, new ArrayList<>(), span);
  }

  void add(Node item) {
    item.parent = this;
    requireNonNull(items).add(item);
  }

  /** Sets a field, and returns the value that it had. */
  @Nullable Node put(String name, Span at, Node value) {
    value.parent = this;
    value.key = name;
    value.keySpan = at;
    return requireNonNull(fields).put(name, value);
  }

  void noteDuplicate(Node replaced, Node winner) {
    if (duplicates == null) {
      duplicates = new ArrayList<>();
    }
    duplicates.add(new Duplicate(replaced, winner));
  }

  Node copy() {
    Node copy = isMap() ? map(span) : isList() ? list(span) : scalar(scalar, span);
    fields().forEach(field -> copy.put(field.key, field.keySpan, field.copy()));
    items().forEach(item -> copy.add(item.copy()));
    return copy;
  }

  /** Follows a path of field names. */
  public Node get(String... path) {
    Node node = this;
    for (String name : path) {
      node = node.get(name);
    }
    return node;
  }

  /** Returns one field. */
  public Node get(String name) {
    Node field = fields == null ? null : fields.get(name);
    if (field != null) {
      return field;
    }
    Node child = absent();
    child.parent = this;
    child.key = name;
    return child;
  }

  /** Returns the items of the list at a path of field names. */
  public Stream<Node> each(String... path) {
    return get(path).items().stream();
  }

  public List<Node> items() {
    return items == null ? List.of() : Collections.unmodifiableList(items);
  }

  /** Returns the values of a mapping in their order. Each knows its {@link #key()}. */
  public List<Node> fields() {
    return fields == null ? List.of() : List.copyOf(fields.values());
  }

  /** Visits this node and all below it, parents first. */
  public void walk(Consumer<Node> visitor) {
    visitor.accept(this);
    (isMap() ? fields() : items()).forEach(child -> child.walk(visitor));
  }

  public boolean isMap() {
    return fields != null;
  }

  public boolean isList() {
    return items != null;
  }

  public boolean isString() {
    return scalar instanceof String;
  }

  public boolean isPresent() {
    return scalar != null || isMap() || isList();
  }

  public boolean isTrue() {
    return Objects.equals(scalar, true);
  }

  /** Returns a scalar as text, and the empty string for anything else. */
  public String text() {
    return scalar instanceof String text ? text : scalar == null ? "" : scalar.toString();
  }

  /** Returns the texts of those of some nodes that have one. */
  public static List<String> texts(List<Node> nodes) {
    return nodes.stream().filter(Node::hasText).map(Node::text).toList();
  }

  /** Returns the text of one field of each item. */
  public List<String> textsOf(String field) {
    return items().stream().map(item -> item.get(field).text()).toList();
  }

  public boolean hasText() {
    return !text().isEmpty();
  }

  public OptionalLong integer() {
    return scalar instanceof Long number ? OptionalLong.of(number) : OptionalLong.empty();
  }

  /** Returns this node if it is present, and the other one if not. */
  public Node or(Node other) {
    return isPresent() ? this : other;
  }

  @Nullable Object scalarValue() {
    return scalar;
  }

  /** Returns the field name that leads here: empty for a list item or a root. */
  public String key() {
    return key;
  }

  public Span span() {
    return span;
  }

  public Span keySpan() {
    return keySpan;
  }

  public Optional<Node> parent() {
    return Optional.ofNullable(parent);
  }

  public Node root() {
    return parent == null ? this : parent.root();
  }

  public boolean hasDuplicates() {
    return duplicates != null;
  }

  public List<Duplicate> duplicates() {
    return duplicates == null ? List.of() : Collections.unmodifiableList(duplicates);
  }

  /** Returns the way from an ancestor to here, such as {@code spec.volumes[].name}. */
  public String pathFrom(Node ancestor) {
    if (parent == null || equals(ancestor)) {
      return "";
    }
    String above = parent.pathFrom(ancestor);
    return parent.isList() ? above + "[]" : above.isEmpty() ? key : above + "." + key;
  }
}

package io.kbguard.rules.cue;

import com.google.common.base.Suppliers;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.Iterables;
import io.kbguard.rules.cue.CueValue.Form;
import io.kbguard.rules.model.Addon;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The CUE text of a ParametersDefinition, as far as kbguard can read it. */
public final class CueSchema {
  private static final Pattern PREDECLARED =
      Pattern.compile(
          "_|(__)?(null|true|false|bool|string|bytes|number|rune|u?int(8|16|32|64|128)?|float(32|64)?|len|close|and|or|div|mod|quo|rem|error|matchN|matchIf|self)");

  // An editor has the same schemas checked at each edit. This holds about 40 MB at most.
  private static final LoadingCache<String, CueSchema> PARSED =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumWeight(2 << 20)
          .weigher((String text, CueSchema schema) -> text.length() + 100)
          .softValues()
          .build(CacheLoader.from(CueSchema::parse));

  private final CueValue root;
  private final Optional<CueException> fault;
  private final Map<String, CueValue> topLevel = new LinkedHashMap<>();
  private final Supplier<Names> names = Suppliers.memoize(this::collectNames);

  /** The names of all fields, and whether a pattern admits others. */
  private record Names(Set<String> fields, int longest, boolean open) {}

  private CueSchema(CueValue root, Optional<CueException> fault) {
    this.root = root;
    this.fault = fault;
    root.parts().stream()
        .filter(part -> part.is(Form.FIELD))
        .forEach(
            field ->
                topLevel.merge(
                    field.text(),
                    field.parts().get(0),
                    (first, next) ->
                        new CueValue(
                            Form.AND, "", List.of(first, next), field.start(), field.end())));
  }

  public static CueSchema of(String text, Addon addon) {
    return addon.shared(CueSchema.class, text, () -> PARSED.getUnchecked(text));
  }

  private static CueSchema parse(String text) {
    try {
      return new CueSchema(CueParser.parse(text), Optional.empty());
    } catch (CueException e) {
      return new CueSchema(new CueValue(Form.STRUCT, "", List.of(), 0, 0), Optional.of(e));
    }
  }

  /** Says where the text could not be read. It then counts as having no fields. */
  public Optional<CueException> fault() {
    return fault;
  }

  /** Returns the names of its definitions, without their {@code #}. */
  public List<String> definitions() {
    return topLevel.keySet().stream()
        .filter(name -> name.startsWith("#"))
        .map(name -> name.substring(1))
        .toList();
  }

  /** Returns every field, at any depth. */
  public Stream<CueValue> fields() {
    return root.all().filter(node -> node.is(Form.FIELD));
  }

  /** Returns the names that are neither CUE's own nor those of a field around them. */
  public List<CueValue> undefinedNames() {
    List<CueValue> undefined = new ArrayList<>();
    collectUndefined(root, PREDECLARED.asMatchPredicate(), undefined);
    return undefined;
  }

  private static void collectUndefined(
      CueValue node, Predicate<String> defined, List<CueValue> undefined) {
    if (node.is(Form.NAME) && !defined.test(node.text())) {
      undefined.add(node);
    }
    Predicate<String> inner =
        switch (node.form()) {
          case STRUCT ->
              defined.or(
                  node.parts().stream()
                          .filter(part -> part.is(Form.FIELD))
                          .map(CueValue::text)
                          .collect(Collectors.toSet())
                      ::contains);
          case PATTERN -> defined.or(node.text()::equals);
          default -> defined;
        };
    node.parts().forEach(part -> collectUndefined(part, inner, undefined));
  }

  /** Whether a parameter may be one of a definition's, by its name or by a pattern. */
  public boolean mayDeclare(String parameter) {
    Names known = names.get();
    if (fault.isPresent() || known.open()) {
      return true;
    }
    String dotted = "." + parameter;
    for (int dot = dotted.indexOf('.', parameter.length() - known.longest());
        dot >= 0;
        dot = dotted.indexOf('.', dot + 1)) {
      if (known.fields().contains(dotted.substring(dot + 1))) {
        return true;
      }
    }
    return false;
  }

  private Names collectNames() {
    List<CueValue> nodes = topLevel.values().stream().flatMap(CueValue::all).toList();
    Set<String> fields =
        nodes.stream()
            .filter(node -> node.is(Form.FIELD))
            .map(CueValue::text)
            .collect(Collectors.toSet());
    return new Names(
        fields,
        fields.stream().mapToInt(String::length).max().orElse(0),
        nodes.stream().anyMatch(node -> node.is(Form.PATTERN))
            || fields.stream().anyMatch(name -> name.contains("*")));
  }

  /** Whether it ties a definition to the file's content, so that KubeBlocks validates the file. */
  public boolean validatesFile() {
    return topLevel.containsKey("configuration")
        || root.parts().stream().anyMatch(part -> part.is(Form.PATTERN));
  }

  /** Returns the constraint of each parameter that stands directly in a definition. */
  public Map<String, CueConstraint> parameters(String definition) {
    Map<String, CueConstraint> parameters = new LinkedHashMap<>();
    String name = "#" + (definition.isEmpty() ? Iterables.getFirst(definitions(), "") : definition);
    Set<String> seen = new HashSet<>();
    Deque<CueValue> open = new ArrayDeque<>();
    Optional.ofNullable(topLevel.get(name)).ifPresent(open::add);
    while (!open.isEmpty()) {
      CueValue node = open.remove();
      switch (node.form()) {
        case STRUCT, AND -> open.addAll(node.parts());
        case FIELD -> parameters.putIfAbsent(node.text(), new CueConstraint(node, topLevel));
        case NAME ->
            Optional.ofNullable(topLevel.get(node.text()))
                .filter(any -> seen.add(node.text()))
                .ifPresent(open::add);
        default -> {}
      }
    }
    return parameters;
  }
}

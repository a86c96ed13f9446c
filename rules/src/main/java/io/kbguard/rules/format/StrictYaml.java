package io.kbguard.rules.format;

import io.kbguard.rules.Fix;
import io.kbguard.rules.NameHints;
import io.kbguard.rules.Severity;
import io.kbguard.rules.tree.Documents;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.SyntaxException;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads kbguard's own files strictly, so that no mistake in one passes for a setting. */
public final class StrictYaml {

  private StrictYaml() {}

  /** Reads one mapping, which may have a {@code version} and the given keys. */
  public static Node read(String text, String... keys) throws FormatException {
    return read(text, 1, keys);
  }

  /** The same, for a format that has had several versions, of which the newest is given. */
  public static Node read(String text, int newest, String... keys) throws FormatException {
    List<Node> documents;
    try {
      documents = Documents.read(text);
    } catch (SyntaxException e) {
      throw new FormatException(String.valueOf(e.getMessage()));
    }
    if (documents.size() > 1) {
      throw new FormatException(
          documents.get(1), "a second document starts; there may be only one");
    }
    Node root = documents.isEmpty() ? Node.absent() : documents.get(0);
    // A newer file has keys that are unknown here, and its version is the better explanation.
    Node version = root.get("version");
    if (version.isPresent()
        && IntStream.rangeClosed(1, newest)
            .noneMatch(each -> version.text().equals(String.valueOf(each)))) {
      throw new FormatException(
          version,
          version.integer().orElse(0) > newest
              ? "the format version is %s, and this kbguard reads %d; upgrade kbguard"
                  .formatted(version.text(), newest)
              : "`version` must be " + newest);
    }
    requireKeys(root, Stream.concat(Stream.of("version"), Stream.of(keys)).toArray(String[]::new));
    return root;
  }

  /** Requires a mapping with no keys but these, or nothing. */
  public static void requireKeys(Node map, String... keys) throws FormatException {
    for (Node field : fields(map)) {
      if (!List.of(keys).contains(field.key())) {
        throw new FormatException(
            field, "`" + field.key() + "` is not a key here; " + hint(field.key(), List.of(keys)));
      }
    }
  }

  /** Returns the fields of a mapping, which may be left out. */
  public static List<Node> fields(Node map) throws FormatException {
    if (map.isPresent() && !map.isMap()) {
      throw new FormatException(map, name(map) + " must be a mapping of keys to values");
    }
    if (!map.duplicates().isEmpty()) {
      Node repeated = map.duplicates().get(0).winner();
      throw new FormatException(repeated, "`" + repeated.key() + "` appears twice");
    }
    return map.fields();
  }

  /** Returns the items of a list, which may be left out. A scalar is a list of one. */
  public static List<Node> items(Node list) throws FormatException {
    if (list.isMap()) {
      throw new FormatException(list, name(list) + " must be a list, with a dash before each item");
    }
    return list.isPresent() && !list.isList() ? List.of(list) : list.items();
  }

  /** Returns a scalar that must be there. */
  public static String text(Node node) throws FormatException {
    String text = optionalText(node);
    if (text.isBlank()) {
      throw new FormatException(node, name(node) + " needs a value");
    }
    return text;
  }

  /** Returns a scalar, or the empty string if it is left out. */
  public static String optionalText(Node node) throws FormatException {
    if (node.isMap() || node.isList()) {
      throw new FormatException(node, name(node) + " must be a single value");
    }
    return node.text();
  }

  /** Returns a scalar that must be one of some words. */
  public static String choice(Node node, List<String> words) throws FormatException {
    // To YAML 1.1, a bare `off` is false.
    String word = text(node).equals("false") && words.contains("off") ? "off" : node.text();
    if (!words.contains(word)) {
      throw new FormatException(
          node, name(node) + " cannot be `" + word + "`; " + hint(word, words));
    }
    return word;
  }

  /** Returns a severity, or nothing for one of the other words that are allowed. */
  public static Optional<Severity> severity(Node node, String... otherWords)
      throws FormatException {
    String word =
        choice(
            node,
            Stream.concat(Stream.of("error", "warning", "note"), Stream.of(otherWords)).toList());
    return Stream.of(Severity.values()).filter(each -> each.toString().equals(word)).findFirst();
  }

  private static String hint(String word, List<String> words) {
    return NameHints.closest(word, words)
        .or(() -> NameHints.slipFor(word, words))
        .map(close -> "did you mean `" + close + "`?")
        .orElse("use one of `" + String.join("`, `", words) + "`");
  }

  private static String name(Node node) {
    return !node.key().isEmpty()
        ? "`" + node.key() + "`"
        : node.parent().map(list -> "an item of " + name(list)).orElse("the file");
  }
}

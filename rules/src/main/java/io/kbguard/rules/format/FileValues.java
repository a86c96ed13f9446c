package io.kbguard.rules.format;

import io.kbguard.rules.Severity;
import io.kbguard.rules.tree.Node;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Takes the values from a file that its {@link FileFormat} has accepted. */
public final class FileValues {
  private FileValues() {}

  /** Returns the items of a list, which may be left out. A scalar is a list of one. */
  public static List<Node> items(Node list) {
    return list.isPresent() && !list.isList() ? List.of(list) : list.items();
  }

  /** Returns one of kbguard's own words, such as a rule's id, in its usual letter case. */
  public static String word(String typed) {
    return typed.toLowerCase(Locale.ROOT);
  }

  /** Returns a severity, or nothing for another word, such as {@code off}. */
  public static Optional<Severity> severity(Node node) {
    return Stream.of(Severity.values())
        .filter(each -> each.toString().equalsIgnoreCase(node.text()))
        .findFirst();
  }
}

package io.kbguard.rules.model;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Items under texts, found by how those start. Results keep the order in which they were added. */
final class PrefixIndex<T> {
  private final List<T> items = new ArrayList<>();
  private final NavigableMap<String, List<Integer>> positions = new TreeMap<>();
  private final NavigableSet<Integer> lengths = new TreeSet<>();

  void add(String text, T item) {
    positions.computeIfAbsent(text, any -> new ArrayList<>()).add(items.size());
    lengths.add(text.length());
    items.add(item);
  }

  /** Returns the items whose text starts with a prefix. */
  Stream<T> startingWith(String prefix) {
    List<Integer> found = new ArrayList<>();
    for (Map.Entry<String, List<Integer>> each : positions.tailMap(prefix, true).entrySet()) {
      if (!each.getKey().startsWith(prefix)) {
        break;
      }
      found.addAll(each.getValue());
    }
    return found.stream().sorted().map(items::get);
  }

  /** Returns the items whose text is a prefix of another. */
  Stream<T> prefixesOf(String text) {
    List<Integer> found = new ArrayList<>();
    for (int length : lengths.headSet(text.length(), true)) {
      found.addAll(positions.getOrDefault(text.substring(0, length), List.of()));
    }
    return found.stream().sorted().map(items::get);
  }
}

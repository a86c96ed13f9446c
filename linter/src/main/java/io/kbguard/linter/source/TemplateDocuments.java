package io.kbguard.linter.source;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The documents of one template, from which those are chosen that a rendered one is aligned with.
 */
final class TemplateDocuments {
  // Up to this many, every document is tried. Past it, that would take quadratic time.
  private static final int FEW = 200;
  private static final int TRIED = 8;

  private final List<TemplateDocument> all;
  private final Map<YamlLine.Content, List<Integer>> holders = new HashMap<>();

  TemplateDocuments(List<List<Templates.TemplateLine>> documents) {
    all = documents.stream().map(TemplateDocument::new).toList();
    for (int i = 0; areMany() && i < all.size(); i++) {
      for (YamlLine.Content content : all.get(i).literals()) {
        holders.computeIfAbsent(content, any -> new ArrayList<>(1)).add(i);
      }
    }
  }

  TemplateDocument get(int index) {
    return all.get(index);
  }

  boolean areMany() {
    return all.size() > FEW;
  }

  IntStream indexes() {
    return IntStream.range(0, all.size());
  }

  /**
   * Returns the indexes of a few likely documents in their order: the one that was rendered last,
   * the next ones, and the next ones that hold the rarest of the rendered lines.
   */
  IntStream likely(Collection<YamlLine> rendered, int last) {
    List<Integer> rarest =
        rendered.stream()
            .flatMap(line -> Stream.ofNullable(holders.get(line.content())))
            .min(Comparator.comparingInt(List::size))
            .orElse(List.of());
    int found = Collections.binarySearch(rarest, last);
    int next = found >= 0 ? found : -found - 1;
    return IntStream.concat(
            IntStream.range(0, TRIED).map(step -> (Math.max(0, last) + step) % all.size()),
            IntStream.range(0, Math.min(TRIED, rarest.size()))
                .map(step -> rarest.get((next + step) % rarest.size())))
        .distinct()
        .sorted();
  }
}

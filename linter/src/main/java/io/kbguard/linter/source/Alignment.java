package io.kbguard.linter.source;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Pairs the lines of a rendered document with the template lines that emitted them.
 *
 * <p>A pair is scored by the heaviest order-preserving pairing of the whole document that contains
 * it. Only one round of a loop fits into such a pairing, but the lines of the other rounds still
 * score best with their own template lines.
 */
final class Alignment {
  /** A template line, by its index, that may have emitted a rendered line. */
  static final class Candidate {
    final int index;
    private final int weight;
    private int score;

    private Candidate(int index, int weight) {
      this.index = index;
      this.weight = weight;
    }
  }

  private final TreeMap<Integer, List<Candidate>> candidates = new TreeMap<>();

  Alignment(Map<Integer, YamlLine> rendered, List<Templates.Line> template) {
    Map<String, List<Integer>> byKey =
        IntStream.range(0, template.size())
            .boxed()
            .collect(Collectors.groupingBy(i -> template.get(i).shape().key()));
    rendered.forEach(
        (number, shape) ->
            candidates.put(
                number,
                byKey.getOrDefault(shape.key(), List.of()).stream()
                    .map(i -> new Candidate(i, template.get(i).shape().explains(shape)))
                    .filter(candidate -> candidate.weight > 0)
                    .toList()));
    int size = template.size();
    sweep(candidates.values(), size, index -> index + 1);
    sweep(candidates.descendingMap().values(), size, index -> size - index);
  }

  /** Adds to each score the weight of the best chain that ends in the pair, by a Fenwick tree. */
  private static void sweep(Collection<List<Candidate>> rows, int size, IntUnaryOperator position) {
    int[] best = new int[size + 1];
    for (List<Candidate> row : rows) {
      int[] chains = new int[row.size()];
      for (int i = 0; i < chains.length; i++) {
        for (int at = position.applyAsInt(row.get(i).index) - 1; at > 0; at -= at & -at) {
          chains[i] = Math.max(chains[i], best[at]);
        }
        chains[i] += row.get(i).weight;
        row.get(i).score += chains[i];
      }
      for (int i = 0; i < chains.length; i++) {
        for (int at = position.applyAsInt(row.get(i).index); at <= size; at += at & -at) {
          best[at] = Math.max(best[at], chains[i]);
        }
      }
    }
  }

  /** Returns the best template line for a rendered line, among the indexes of a range. */
  OptionalInt best(int renderedLine, int from, int to) {
    return candidates.getOrDefault(renderedLine, List.of()).stream()
        .filter(candidate -> candidate.index >= from && candidate.index < to)
        .sorted(Comparator.comparing(candidate -> -candidate.score))
        .mapToInt(candidate -> candidate.index)
        .findFirst();
  }
}

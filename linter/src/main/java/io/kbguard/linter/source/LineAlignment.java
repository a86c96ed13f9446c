package io.kbguard.linter.source;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.function.IntUnaryOperator;

/**
 * Pairs the lines of a rendered document with the template lines that emitted them.
 *
 * <p>A pair is scored by the heaviest order-preserving pairing of the whole document that contains
 * it. Only one round of a loop fits into such a pairing, but the lines of the other rounds still
 * score best with their own template lines.
 */
final class LineAlignment {
  /** A template line, by its index, that may have emitted a rendered line. */
  static final class Candidate {
    final int index;
    private final int weight;
    private final boolean keyed;
    private int score;
    private int chain;

    private Candidate(int index, int weight, boolean keyed) {
      this.keyed = keyed;
      this.index = index;
      this.weight = weight * 2;
      this.score = this.weight;
    }
  }

  private final TreeMap<Integer, List<Candidate>> candidates = new TreeMap<>();

  LineAlignment(Map<Integer, YamlLine> rendered, List<Templates.TemplateLine> template) {
    Map<String, List<Integer>> byKey = new HashMap<>();
    for (int i = 0; i < template.size(); i++) {
      byKey.computeIfAbsent(template.get(i).shape().key(), key -> new ArrayList<>()).add(i);
    }
    rendered.forEach(
        (number, shape) -> {
          List<Candidate> row = new ArrayList<>();
          for (int index : byKey.getOrDefault(shape.key(), List.of())) {
            int weight = template.get(index).shape().explains(shape);
            if (weight > 0) {
              row.add(new Candidate(index, weight, !shape.key().isEmpty()));
            }
          }
          candidates.put(number, row);
        });
    int size = template.size();
    sweep(candidates.values(), size, index -> index + 1);
    sweep(candidates.descendingMap().values(), size, index -> size - index);
  }

  /**
   * Adds to each score the weight of the best chain that ends in the pair, by a Fenwick tree. A
   * chain earns a little for each step to the very next template line, which keeps a key with the
   * one of several alternatives whose content was rendered.
   */
  private static void sweep(Collection<List<Candidate>> rows, int size, IntUnaryOperator position) {
    int[] best = new int[size + 1];
    // The chains that end in the row before, by their position.
    int[] previous = new int[size + 1];
    List<Candidate> before = List.of();
    for (List<Candidate> row : rows) {
      for (Candidate candidate : row) {
        int here = position.applyAsInt(candidate.index);
        int chain = previous[here - 1] > 0 ? previous[here - 1] + 1 : 0;
        for (int at = here - 1; at > 0; at -= at & -at) {
          chain = Math.max(chain, best[at]);
        }
        candidate.score += chain;
        candidate.chain = chain + candidate.weight;
      }
      for (Candidate candidate : before) {
        previous[position.applyAsInt(candidate.index)] = 0;
      }
      for (Candidate candidate : row) {
        int here = position.applyAsInt(candidate.index);
        previous[here] = candidate.chain;
        for (int at = here; at <= size; at += at & -at) {
          best[at] = Math.max(best[at], candidate.chain);
        }
      }
      before = row;
    }
  }

  /** Says how well the template fits: by the keys that it explains, then by their order. */
  long fit() {
    long explained = 0;
    int best = 0;
    for (List<Candidate> row : candidates.values()) {
      int heaviest = 0;
      for (Candidate each : row) {
        heaviest = Math.max(heaviest, each.keyed ? each.weight : 0);
        best = Math.max(best, each.score);
      }
      explained += heaviest;
    }
    return explained * Integer.MAX_VALUE + best;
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

package io.kbguard.linter.source;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalInt;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;

/**
 * Pairs the lines of a rendered document with the template lines that emitted them.
 *
 * <p>A pair is scored by the heaviest order-preserving pairing of the whole document that contains
 * it. Only one round of a loop fits into such a pairing, but the lines of the other rounds still
 * score best with their own template lines.
 *
 * <p>Where a long document has very many lines that are alike, the n-th of them is compared only
 * with the template's lines at about the same rank, so that the work stays in proportion to the
 * size.
 */
final class LineAlignment {
  private static final int PAIRS_PER_DOCUMENT = 500_000;
  private static final int LEAST_PAIRS_PER_LINE = 32;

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

  /** Narrows the template lines for each rendered line to those at about its own rank. */
  private static final class Band {
    private final Function<YamlLine, List<Integer>> alike;
    private final int width;
    // A set of template lines goes by the first of them.
    private final Multiset<Integer> total = HashMultiset.create();
    private final Multiset<Integer> seen = HashMultiset.create();

    Band(Function<YamlLine, List<Integer>> alike, Collection<YamlLine> rendered, int width) {
      this.alike = alike;
      this.width = width;
      for (YamlLine line : rendered) {
        List<Integer> all = alike.apply(line);
        if (all.size() > width) {
          total.add(all.get(0));
        }
      }
    }

    /** The rendered lines must be given in their order. */
    List<Integer> next(YamlLine line) {
      List<Integer> all = alike.apply(line);
      if (all.size() <= width) {
        return all;
      }
      long rank = seen.add(all.get(0), 1);
      int middle = (int) (rank * all.size() / total.count(all.get(0)));
      int from = Math.max(0, Math.min(middle - width / 2, all.size() - width));
      return all.subList(from, from + width);
    }
  }

  private final TreeMap<Integer, List<Candidate>> candidates = new TreeMap<>();

  LineAlignment(SortedMap<Integer, YamlLine> rendered, TemplateDocument template) {
    int width = Math.max(LEAST_PAIRS_PER_LINE, PAIRS_PER_DOCUMENT / Math.max(1, rendered.size()));
    Band same = new Band(template::sameAs, rendered.values(), width);
    Band templated = new Band(template::templatedFor, rendered.values(), width);
    rendered.forEach(
        (number, shape) -> {
          List<Candidate> row = new ArrayList<>();
          for (int index : Iterables.concat(same.next(shape), templated.next(shape))) {
            int weight = template.lines().get(index).shape().explains(shape);
            if (weight > 0) {
              row.add(new Candidate(index, weight, !shape.key().isEmpty()));
            }
          }
          row.sort(Comparator.comparingInt(candidate -> candidate.index));
          candidates.put(number, row);
        });
    int size = template.lines().size();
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

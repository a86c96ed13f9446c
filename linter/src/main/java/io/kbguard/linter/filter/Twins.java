package io.kbguard.linter.filter;

import io.kbguard.rules.Severity;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Known findings, grouped by one likeness. Each can be taken once, as the twin of a new one. */
final class Twins {
  private final List<FindingIdentity> known;
  private final Function<FindingIdentity, List<Object>> likeness;
  private final Map<List<Object>, Map<Severity, Deque<Integer>>> open = new HashMap<>();
  private final BitSet taken = new BitSet();

  Twins(
      List<FindingIdentity> known,
      Function<FindingIdentity, List<Object>> likeness,
      Predicate<FindingIdentity> eligible) {
    this.known = known;
    this.likeness = likeness;
    for (int i = 0; i < known.size(); i++) {
      FindingIdentity each = known.get(i);
      if (eligible.test(each)) {
        open.computeIfAbsent(likeness.apply(each), any -> new EnumMap<>(Severity.class))
            .computeIfAbsent(each.severity(), any -> new ArrayDeque<>(1))
            .add(i);
      }
    }
  }

  /** Takes the first of the mildest twins that are at least as severe as the finding. */
  Optional<FindingIdentity> take(FindingIdentity found) {
    for (var alike : open.getOrDefault(likeness.apply(found), Map.of()).entrySet()) {
      if (alike.getKey().compareTo(found.severity()) >= 0 && !alike.getValue().isEmpty()) {
        int index = alike.getValue().remove();
        taken.set(index);
        return Optional.of(known.get(index));
      }
    }
    return Optional.empty();
  }

  List<FindingIdentity> untaken() {
    return IntStream.range(0, known.size())
        .filter(i -> !taken.get(i))
        .mapToObj(known::get)
        .toList();
  }
}

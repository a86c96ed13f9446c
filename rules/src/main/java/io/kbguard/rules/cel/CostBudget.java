package io.kbguard.rules.cel;

import dev.cel.common.values.CelByteString;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;

/** What one rule may still spend on one object. It counts work, so it is the same everywhere. */
final class CostBudget {
  static final long LIMIT = 1_000_000;
  private static final int CHARACTERS_PER_UNIT = 4;

  private long left = LIMIT;

  boolean isSpent() {
    return left < 0;
  }

  void step() {
    spend(1);
  }

  /** Pays for a value that a function may read to its end. */
  void read(Object value) {
    spend(value instanceof String text ? 1 + text.length() / CHARACTERS_PER_UNIT : 1);
    if (value instanceof Map<?, ?> map) {
      map.forEach(
          (key, each) -> {
            read(key);
            read(each);
          });
    } else if (value instanceof Collection<?> list) {
      list.forEach(this::read);
    } else if (value instanceof Optional<?> optional) {
      optional.ifPresent(this::read);
    } else if (value instanceof CelByteString bytes) {
      spend(bytes.size() / CHARACTERS_PER_UNIT);
    }
  }

  private void spend(long units) {
    left -= units;
    if (isSpent()) {
      throw new IllegalStateException("the cost limit is reached");
    }
  }
}

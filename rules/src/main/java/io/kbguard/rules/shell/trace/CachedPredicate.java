package io.kbguard.rules.shell.trace;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import java.util.function.Predicate;

/**
 * A costly test of a command's text that remembers its latest results. A trace has the commands of
 * a function once for each call, and the traces of an addon call the same functions.
 */
public final class CachedPredicate implements Predicate<String> {
  private static final int MAX_CHARS = 2 << 20;
  private static final int CHARS_PER_ENTRY = 100;

  private final LoadingCache<String, Boolean> results;

  /** {@code test} must depend on nothing but the text. */
  public CachedPredicate(Predicate<String> test) {
    results =
        CacheBuilder.newBuilder()
            .maximumWeight(MAX_CHARS)
            .weigher((String text, Boolean result) -> text.length() + CHARS_PER_ENTRY)
            .build(CacheLoader.from(test::test));
  }

  @Override
  public boolean test(String text) {
    return results.getUnchecked(text);
  }
}

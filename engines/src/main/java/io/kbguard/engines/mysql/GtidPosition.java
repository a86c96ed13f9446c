package io.kbguard.engines.mysql;

import com.google.common.base.Splitter;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The transactions that a server has from each origin: a MySQL server or group, or a MariaDB
 * domain. A group numbers them in blocks, so the highest number alone tells nothing.
 */
record GtidPosition(Map<String, RangeSet<Long>> numbers) {
  private static final Pattern MARIADB = Pattern.compile("(\\d+)-\\d+-(\\d+)");
  private static final Pattern INTERVAL = Pattern.compile("(\\d+)(?:-(\\d+))?");

  /** Reads {@code UUID:1-5:TAG:7,...}, or MariaDB's {@code DOMAIN-SERVER-NUMBER,...}. */
  static GtidPosition parse(String text) {
    Map<String, RangeSet<Long>> numbers = new HashMap<>();
    for (String part : Splitter.on(',').trimResults().omitEmptyStrings().split(text)) {
      Matcher last = MARIADB.matcher(part);
      List<String> words =
          last.matches()
              ? List.of(last.group(1), "1-" + last.group(2))
              : Splitter.on(':').splitToList(part);
      String origin = words.get(0);
      for (String word : words.subList(1, words.size())) {
        Matcher interval = INTERVAL.matcher(word);
        if (interval.matches()) {
          long from = Long.parseLong(interval.group(1));
          long to = interval.group(2) == null ? from : Long.parseLong(interval.group(2));
          numbers
              .computeIfAbsent(origin, key -> TreeRangeSet.create())
              .add(Range.closedOpen(from, to + 1));
        } else {
          origin = words.get(0) + ":" + word;
        }
      }
    }
    return new GtidPosition(numbers);
  }

  /** Returns how many of another server's transactions this one lacks. */
  long behind(GtidPosition other) {
    long missing = 0;
    for (Map.Entry<String, RangeSet<Long>> origin : other.numbers.entrySet()) {
      RangeSet<Long> lacking = TreeRangeSet.create(origin.getValue());
      lacking.removeAll(numbers.getOrDefault(origin.getKey(), TreeRangeSet.create()));
      missing +=
          lacking.asRanges().stream()
              .mapToLong(each -> each.upperEndpoint() - each.lowerEndpoint())
              .sum();
    }
    return missing;
  }
}

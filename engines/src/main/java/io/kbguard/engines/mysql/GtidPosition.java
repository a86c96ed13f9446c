package io.kbguard.engines.mysql;

import com.google.common.base.Splitter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The last transaction that a server has from each origin: a MySQL server, or a MariaDB domain. */
record GtidPosition(Map<String, Long> last) {
  private static final Pattern MARIADB = Pattern.compile("(\\d+)-\\d+-(\\d+)");
  private static final Pattern INTERVAL = Pattern.compile("(?:\\d+-)?(\\d+)");

  /** Reads {@code UUID:1-5:TAG:7,...}, or MariaDB's {@code DOMAIN-SERVER-NUMBER,...}. */
  static GtidPosition parse(String text) {
    Map<String, Long> last = new HashMap<>();
    for (String part : Splitter.on(',').trimResults().omitEmptyStrings().split(text)) {
      Matcher single = MARIADB.matcher(part);
      List<String> words =
          single.matches()
              ? List.of(single.group(1), single.group(2))
              : Splitter.on(':').splitToList(part);
      String origin = words.get(0);
      for (String word : words.subList(1, words.size())) {
        Matcher interval = INTERVAL.matcher(word);
        if (interval.matches()) {
          last.merge(origin, Long.parseLong(interval.group(1)), Math::max);
        } else {
          origin = words.get(0) + ":" + word;
        }
      }
    }
    return new GtidPosition(last);
  }

  /** Returns how many of another server's transactions this one lacks. */
  long behind(GtidPosition other) {
    return other.last.entrySet().stream()
        .mapToLong(each -> Math.max(0, each.getValue() - last.getOrDefault(each.getKey(), 0L)))
        .sum();
  }
}

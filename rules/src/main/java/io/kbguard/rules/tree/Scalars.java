package io.kbguard.rules.tree;

import java.math.BigInteger;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Gives an unquoted scalar the type that Helm and kubectl give it. That is neither YAML 1.1 nor
 * 1.2: {@code y} is true, {@code 0555} and {@code 0o555} are octal, and dates and {@code 1:30} are
 * strings.
 */
final class Scalars {
  private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL");
  private static final Set<String> TRUTHS =
      Set.of("y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE");
  private static final Set<String> FALSEHOODS =
      Set.of("n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE");
  private static final Pattern INTEGER =
      Pattern.compile(
          "(?<sign>[-+]?)(?:0[xX](?<hex>\\p{XDigit}+)|0[bB](?<binary>[01]+)"
              + "|0[oO]?(?<octal>[0-7]+)|(?<decimal>[0-9]+))");
  private static final Pattern FLOAT =
      Pattern.compile("[-+]?(\\.[0-9]+|[0-9]+(\\.[0-9]*)?)([eE][-+]?[0-9]+)?");
  private static final Map<String, Integer> RADIXES =
      Map.of("hex", 16, "binary", 2, "octal", 8, "decimal", 10);
  private static final int LONGEST_NUMBER = 400;

  private Scalars() {}

  /** Returns a String, Boolean, Long or Double, or null. */
  static @Nullable Object resolve(String text) {
    if (NULLS.contains(text)) {
      return null;
    }
    if (TRUTHS.contains(text) || FALSEHOODS.contains(text)) {
      return TRUTHS.contains(text);
    }
    if ("+-.0123456789".indexOf(text.charAt(0)) < 0 || text.length() > LONGEST_NUMBER) {
      return text;
    }
    String digits = text.replace("_", "");
    Matcher integer = INTEGER.matcher(digits);
    if (integer.matches()) {
      return integer(integer);
    }
    if (!FLOAT.matcher(digits).matches()) {
      return text;
    }
    double value = Double.parseDouble(digits);
    if (Double.isInfinite(value)) {
      return text;
    }
    // The way to the API server leads through JSON, where 3.0 becomes 3.
    return value == (double) (long) value ? (Object) (long) value : (Object) value;
  }

  private static Object integer(Matcher match) {
    Map.Entry<String, Integer> form =
        RADIXES.entrySet().stream()
            .filter(radix -> match.group(radix.getKey()) != null)
            .findFirst()
            .orElseThrow();
    BigInteger value =
        new BigInteger(match.group("sign") + match.group(form.getKey()), form.getValue());
    return value.bitLength() < Long.SIZE
        ? (Object) value.longValue()
        : (Object) value.doubleValue();
  }
}

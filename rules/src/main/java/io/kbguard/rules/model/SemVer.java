package io.kbguard.rules.model;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A semantic version as KubeBlocks parses it: three numbers, with a leading {@code v} allowed. */
public record SemVer(long major, long minor, long patch, String preRelease)
    implements Comparable<SemVer> {
  private static final String NUMBER = "(0|[1-9][0-9]{0,17})";
  private static final Pattern FORM =
      Pattern.compile(
          "v?"
              + NUMBER
              + "\\."
              + NUMBER
              + "\\."
              + NUMBER
              + "(?:-([0-9A-Za-z.-]+))?(?:\\+[0-9A-Za-z.-]+)?");

  public static Optional<SemVer> parse(String text) {
    Matcher match = FORM.matcher(text.strip());
    if (!match.matches()) {
      return Optional.empty();
    }
    return Optional.of(
        new SemVer(
            Long.parseLong(match.group(1)),
            Long.parseLong(match.group(2)),
            Long.parseLong(match.group(3)),
            Objects.requireNonNullElse(match.group(4), "")));
  }

  /** Parses a version that is known to be well formed. */
  public static SemVer of(String text) {
    return parse(text).orElseThrow(() -> new IllegalArgumentException("not a version: " + text));
  }

  /** Whether a Cluster that asks for this version accepts the offered one. */
  public boolean accepts(SemVer offered) {
    return major == offered.major
        && minor == offered.minor
        && patch == offered.patch
        && (preRelease.isEmpty() || preRelease.equals(offered.preRelease));
  }

  public boolean isAtLeast(SemVer other) {
    return compareTo(other) >= 0;
  }

  @Override
  public int compareTo(SemVer other) {
    int order =
        Arrays.compare(
            new long[] {major, minor, patch}, new long[] {other.major, other.minor, other.patch});
    if (order != 0) {
      return order;
    }
    if (preRelease.isEmpty() || other.preRelease.isEmpty()) {
      return Boolean.compare(preRelease.isEmpty(), other.preRelease.isEmpty());
    }
    return Arrays.compare(
        preRelease.split("\\."), other.preRelease.split("\\."), SemVer::compareTags);
  }

  private static int compareTags(String left, String right) {
    boolean leftIsNumber = left.matches("[0-9]+");
    boolean rightIsNumber = right.matches("[0-9]+");
    if (leftIsNumber && rightIsNumber) {
      return new BigInteger(left).compareTo(new BigInteger(right));
    }
    return leftIsNumber == rightIsNumber ? left.compareTo(right) : leftIsNumber ? -1 : 1;
  }

  @Override
  public String toString() {
    return major + "." + minor + "." + patch + (preRelease.isEmpty() ? "" : "-" + preRelease);
  }
}

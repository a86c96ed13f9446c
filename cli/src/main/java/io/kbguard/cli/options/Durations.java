package io.kbguard.cli.options;

import java.time.Duration;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;

/** Reads a length of time such as {@code 500ms} or {@code 1m30s}. A bare number is seconds. */
public final class Durations {
  private static final Pattern FORM =
      Pattern.compile("(?:(\\d{1,4})h)?(?:(\\d{1,6})m(?!s))?(?:(\\d{1,6})s)?(?:(\\d{1,9})ms)?");

  private Durations() {}

  public static Duration parse(String text) {
    Matcher match = FORM.matcher(text.matches("\\d+") ? text + "s" : text);
    if (text.isEmpty() || !match.matches()) {
      throw new CommandLine.TypeConversionException(
          "'" + text + "' is not a length of time, such as 500ms, 4s or 1m30s");
    }
    return Duration.ofHours(number(match, 1))
        .plusMinutes(number(match, 2))
        .plusSeconds(number(match, 3))
        .plusMillis(number(match, 4));
  }

  private static long number(Matcher match, int group) {
    return Long.parseLong(Objects.requireNonNullElse(match.group(group), "0"));
  }
}

package io.kbguard.rules;

import java.util.regex.Pattern;

/** Keeps users' text from acting as anything but text on a terminal, in a log or in a header. */
public final class Printable {
  private static final Pattern CONTROL =
      Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}\\p{Cs}\\x{FFFE}\\x{FFFF}]");

  private Printable() {}

  /** Returns the text on one line, with each control character spelt out. */
  public static String line(String text) {
    return CONTROL
        .matcher(text)
        .replaceAll(
            match ->
                match.group().equals("\n")
                    ? "\\\\n"
                    : "\\\\u%04x".formatted(match.group().codePointAt(0)));
  }
}

package io.kbguard.rules.waiver;

import io.kbguard.rules.Finding;
import io.kbguard.rules.format.FormatException;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.Optional;

/**
 * A maintainer's word that one rule's finding is accepted.
 *
 * @param until the last day on which it holds
 */
public record FindingWaiver(String rule, Optional<LocalDate> until, String reason) {
  /** The annotation that holds an object's waivers, one on each line. */
  public static final String ANNOTATION = "kbguard.io/waive";

  /** What a comment that holds a waiver starts with. */
  public static final String MARK = "kbguard:waive";

  /** How a waiver is written, for messages. */
  public static final String SYNTAX = "RULE [until YYYY-MM-DD] -- REASON";

  /** Reads {@link #SYNTAX}. */
  public static FindingWaiver parse(String text) throws FormatException {
    String[] parts = text.strip().split("(?:^|\\s)--(?:\\s|$)", 2);
    if (parts.length < 2 || parts[1].isBlank()) {
      throw new FormatException("it gives no reason after ` -- `");
    }
    String[] words = parts[0].strip().split("\\s+");
    boolean dated = words.length == 3 && words[1].equals("until");
    if (!words[0].matches("[a-z0-9-]+") || !(words.length == 1 || dated)) {
      throw new FormatException("`" + parts[0].strip() + "` is not one rule's id");
    }
    try {
      return new FindingWaiver(
          words[0],
          dated ? Optional.of(LocalDate.parse(words[2])) : Optional.empty(),
          parts[1].strip());
    } catch (DateTimeParseException e) {
      throw new FormatException("`" + words[2] + "` is not a date of the form YYYY-MM-DD");
    }
  }

  /** Whether this names the finding's rule. What is wrong with a waiver cannot be waived. */
  public boolean names(Finding finding) {
    return rule.equals(finding.rule()) && !rule.equals(WaiverRule.ID);
  }

  public boolean hasExpired(LocalDate today) {
    return until.filter(today::isAfter).isPresent();
  }
}

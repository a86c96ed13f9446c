package io.kbguard.rules.engine;

import java.util.regex.Pattern;

/**
 * A mark by which a leave keeps a member's name out of use.
 *
 * @param name as a message gives it, with its article
 * @param sets matches a command that sets the mark
 * @param lifts matches a command that removes it
 */
public record MemberExclusion(String name, Pattern sets, Pattern lifts) {
  /** The expressions ignore letter case, and their dots match line ends. */
  public static MemberExclusion of(String name, String sets, String lifts) {
    return new MemberExclusion(
        name, Pattern.compile("(?is)" + sets), Pattern.compile("(?is)" + lifts));
  }
}

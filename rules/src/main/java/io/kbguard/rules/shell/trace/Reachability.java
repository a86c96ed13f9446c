package io.kbguard.rules.shell.trace;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * When a place in a script is reached.
 *
 * @param live false if constants show that this caller never gets there
 * @param guards the open conditions on the way, outermost first
 */
public record Reachability(boolean live, List<BranchCondition> guards) {
  static final Reachability ALWAYS = new Reachability(true, List.of());

  /**
   * A condition, with constants filled in.
   *
   * @param holds whether it must succeed, or else fail
   */
  public record BranchCondition(String test, boolean holds) {
    private static final Pattern ONE_VARIABLE =
        Pattern.compile(
            "(?:\\[\\[?|test) (?:(-[zn]) \\$\\{\\w++}|\\$\\{\\w++} (==?|!=) [\\w.-]++)(?: ]]?)?");

    /** Whether it tests just one variable, and lets the script go this way while that is empty. */
    public boolean holdsWhileEmpty() {
      Matcher form = ONE_VARIABLE.matcher(test);
      return form.matches() && holds == ("-z".equals(form.group(1)) || "!=".equals(form.group(2)));
    }
  }

  /** Whether every run gets there, unless it has failed before. */
  public boolean isCertain() {
    return live && guards.isEmpty();
  }

  /** Whether a condition on the way has this text in it. */
  public boolean dependsOn(String text) {
    return guards.stream().anyMatch(guard -> guard.test().contains(text));
  }
}

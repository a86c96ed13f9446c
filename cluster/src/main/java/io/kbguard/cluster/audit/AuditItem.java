package io.kbguard.cluster.audit;

import io.kbguard.rules.Printable;
import java.util.Collection;
import java.util.List;

/**
 * One thing that the audit has to say.
 *
 * @param check the id of a rule, or of one of the audit's own checks
 * @param cause a word for programs; empty unless something is stuck or held back
 * @param pods the members at fault
 */
public record AuditItem(
    ObjectReference subject,
    String check,
    Level level,
    String cause,
    List<String> pods,
    String message,
    String help) {
  /** What kind of item it is. The first three are findings. */
  public enum Level {
    ERROR,
    WARNING,
    NOTE,
    /** Something could not be checked. */
    UNCHECKED,
    /** Something is changing, and it is too early to call it a fault. */
    UNDER_WAY
  }

  /** Messages quote what objects and pods say, so each is made one printable line. */
  public AuditItem {
    message = Printable.line(message);
    help = Printable.line(help);
  }

  static AuditItem of(
      ObjectReference subject, String check, Level level, String message, String help) {
    return new AuditItem(subject, check, level, "", List.of(), message, help);
  }

  static AuditItem unchecked(ObjectReference subject, String message, String help) {
    return of(subject, "unchecked", Level.UNCHECKED, message, help);
  }

  static AuditItem underWay(ObjectReference subject, String message) {
    return of(subject, "under-way", Level.UNDER_WAY, message, "");
  }

  AuditItem about(Collection<String> names) {
    return new AuditItem(subject, check, level, cause, List.copyOf(names), message, help);
  }

  AuditItem because(String word) {
    return new AuditItem(subject, check, level, word, pods, message, help);
  }

  /** Whether somebody should look at it. */
  boolean alarms() {
    return level != Level.NOTE && level != Level.UNDER_WAY;
  }

  /** Returns text that stays the same while the fault does, however its details move. */
  String occasion() {
    return cause.isEmpty() && pods.isEmpty() ? message : cause + pods;
  }

  /** Returns the message and the help as one text. */
  String text() {
    return help.isEmpty() ? message : message + ". Help: " + help;
  }
}

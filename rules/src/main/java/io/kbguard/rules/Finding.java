package io.kbguard.rules;

import io.kbguard.rules.model.Resource;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * One defect.
 *
 * @param message what is at fault, named as the user wrote it
 * @param effect what will happen at run time
 * @param help the way out
 * @param chain the steps of a cycle, if the defect is one
 * @param subject the object that the defect belongs to; {@code place} may lie in another
 * @param related other objects in which the defect could be cured
 * @param fix the edit that cures it, if one is known
 */
public record Finding(
    String rule,
    Severity severity,
    String message,
    String effect,
    String help,
    List<String> chain,
    Resource subject,
    List<Resource> related,
    Place place,
    Optional<Fix> fix) {
  private static final Pattern VERSION =
      Pattern.compile("[0-9]+(?:\\.[0-9]+)*+(?:-(?:alpha|beta|rc)\\.?[0-9]*)?");

  public Finding(
      String rule,
      Severity severity,
      String message,
      String effect,
      String help,
      List<String> chain,
      Resource subject,
      List<Resource> related,
      Place place) {
    this(rule, severity, message, effect, help, chain, subject, related, place, Optional.empty());
  }

  /** Returns a finding that is about a line of a file, and about no object. */
  public static Finding ofFile(
      String rule, Severity severity, String message, String effect, String help) {
    Node nothing = Node.absent();
    return new Finding(
        rule,
        severity,
        message,
        effect,
        help,
        List.of(),
        new Resource(nothing),
        List.of(),
        Place.key(nothing));
  }

  public Finding withSeverity(Severity other) {
    return new Finding(rule, other, message, effect, help, chain, subject, related, place, fix);
  }

  /** Returns text that is the same for this defect in every version of its object. */
  public String cause() {
    return rule + " " + subject.kindName() + " " + withoutVersions(message);
  }

  /** Replaces each number or version in a name or a message by one and the same mark. */
  public static String withoutVersions(String text) {
    return VERSION.matcher(text).replaceAll("#");
  }

  /** Whether the defect is in the object, or could be cured there. */
  public boolean concerns(Resource resource) {
    return subject.equals(resource) || related.contains(resource);
  }
}

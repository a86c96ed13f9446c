package io.kbguard.rules.waiver;

import io.kbguard.rules.Finding;
import io.kbguard.rules.format.FormatException;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** A waiver in an object's annotation. */
public record AnnotatedWaiver(FindingWaiver waiver, Place place) {
  /** Returns an object's well-formed waivers. {@link WaiverRule} reports the others. */
  public static List<AnnotatedWaiver> on(Resource resource) {
    return on(resource, (place, problem) -> {});
  }

  static List<AnnotatedWaiver> on(Resource resource, BiConsumer<Place, String> malformed) {
    Node annotation = resource.node().get("metadata", "annotations", FindingWaiver.ANNOTATION);
    List<AnnotatedWaiver> waivers = new ArrayList<>();
    String text = annotation.text();
    int start = 0;
    for (String line : text.split("\n")) {
      Place place =
          text.contains("\n")
              ? Place.inText(annotation, start, start + line.length())
              : Place.of(annotation);
      start += line.length() + 1;
      try {
        if (!line.isBlank()) {
          waivers.add(new AnnotatedWaiver(FindingWaiver.parse(line), place));
        }
      } catch (FormatException e) {
        malformed.accept(place, String.valueOf(e.getMessage()));
      }
    }
    return waivers;
  }

  /** Says that a finding's waivers have expired, if it has some and they all have. */
  public static Optional<String> expiry(
      Finding finding, List<AnnotatedWaiver> waivers, LocalDate today) {
    if (waivers.isEmpty() || !waivers.stream().allMatch(each -> each.waiver.hasExpired(today))) {
      return Optional.empty();
    }
    return Optional.of(
        "the waiver of `%s` expired on %s: %s"
            .formatted(
                finding.rule(), waivers.get(0).waiver.until().orElseThrow(), finding.message()));
  }

  /** Returns the waivers that name a finding, on its object or on one that could cure it. */
  public static List<AnnotatedWaiver> of(Finding finding) {
    return Stream.concat(Stream.of(finding.subject()), finding.related().stream())
        .flatMap(resource -> on(resource).stream())
        .filter(each -> each.waiver.names(finding))
        .toList();
  }
}

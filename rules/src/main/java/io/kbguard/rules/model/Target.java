package io.kbguard.rules.model;

import io.kbguard.rules.tree.Node;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The KubeBlocks that an addon is judged against.
 *
 * @param exact one release, or empty for any release of the line
 * @param floor the oldest release that the chart claims to support
 * @param guessed whether the line comes from the chart, whose version can lag the API that it uses
 */
public record Target(
    ReleaseLine line, Optional<SemVer> exact, Optional<SemVer> floor, boolean guessed) {
  private static final Pattern LOWER_BOUND =
      Pattern.compile(
          "(?:^|[ ,])(>=|>|=|\\^|~|)\\s*v?(\\d{1,9})\\.(\\d{1,9})(\\.\\d{1,9}(?:-[\\w.]+)?)?");
  private static final Pattern CHART_LABEL = Pattern.compile("-v?(\\d+\\.\\d+\\.\\d+)");

  /** Parses a line such as {@code 1.1}, or a release such as {@code v1.2.0-alpha.3}. */
  public static Target parse(String text) {
    String version = text.toLowerCase(Locale.ROOT);
    Optional<SemVer> exact = SemVer.parse(version);
    ReleaseLine line =
        exact
            .or(() -> SemVer.parse(version + ".0"))
            .flatMap(ReleaseLine::of)
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "'%s' is not one of the KubeBlocks lines %s, nor a release of one, such as v1.0.2"
                            .formatted(text, Arrays.toString(ReleaseLine.values()))));
    return new Target(line, exact, Optional.empty(), false);
  }

  /**
   * Returns the line of a chart's own version, else of its annotation, else the newest. A version
   * past the newest line counts as that line, unless the annotation has an upper bound.
   */
  public static Target ofChart(Node chartYaml) {
    String bounds = chartYaml.get("annotations", "addon.kubeblocks.io/kubeblocks-version").text();
    Optional<SemVer> floor = floor(bounds);
    ReleaseLine line =
        SemVer.parse(chartYaml.get("version").text())
            .flatMap(bounds.contains("<") ? ReleaseLine::of : ReleaseLine::ofChart)
            .or(() -> floor.flatMap(ReleaseLine::of))
            .orElse(ReleaseLine.NEWEST);
    return new Target(line, Optional.empty(), floor, true);
  }

  /** Returns the line of the chart that rendered these objects, by their label, else the newest. */
  public static Target ofObjects(List<Resource> objects) {
    ReleaseLine line =
        objects.stream()
            .filter(object -> object.is(ResourceKind.COMPONENT_DEFINITION))
            .map(object -> object.node().get("metadata", "labels", "helm.sh/chart").text())
            .flatMap(label -> CHART_LABEL.matcher(label).results())
            .flatMap(match -> SemVer.parse(match.group(1)).flatMap(ReleaseLine::ofChart).stream())
            .max(Comparator.naturalOrder())
            .orElse(ReleaseLine.NEWEST);
    return new Target(line, Optional.empty(), Optional.empty(), true);
  }

  private static Optional<SemVer> floor(String constraint) {
    Matcher bound = LOWER_BOUND.matcher(constraint);
    if (!bound.find()) {
      return Optional.empty();
    }
    Optional<SemVer> version =
        SemVer.parse(
            bound.group(2)
                + "."
                + bound.group(3)
                + Objects.requireNonNullElse(bound.group(4), ".0"));
    return bound.group(1).equals(">")
        ? version.map(
            v -> v.preRelease().isEmpty() ? new SemVer(v.major(), v.minor(), v.patch() + 1, "") : v)
        : version;
  }

  /** Whether the target is one release, and not older than the given one. */
  public boolean isExactlyFrom(SemVer release) {
    return exact.filter(version -> version.isAtLeast(release)).isPresent();
  }

  /** Returns the release or the line, as {@link #parse} reads it. */
  public String version() {
    return exact.map(version -> "v" + version).orElse(line.toString());
  }

  @Override
  public String toString() {
    return "KubeBlocks " + version();
  }
}

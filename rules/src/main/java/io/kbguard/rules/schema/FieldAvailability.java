package io.kbguard.rules.schema;

import io.kbguard.rules.Severity;
import io.kbguard.rules.model.ReleaseLine;
import io.kbguard.rules.model.SemVer;
import io.kbguard.rules.model.Target;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * The KubeBlocks releases that have a field. A shipped schema states them as {@code x-since}, the
 * first release of each line that has it, and {@code x-until}, the first release without it.
 */
public record FieldAvailability(List<SemVer> since, Optional<SemVer> until, String successor) {
  private static final Map<ReleaseLine, SemVer> LATEST_STABLE =
      Map.of(ReleaseLine.V1_0, SemVer.of("1.0.2"));

  private static final FieldAvailability ALWAYS =
      new FieldAvailability(List.of(), Optional.empty(), "");

  /** Releases of the target that lack the field. */
  public record ReleaseGap(Severity severity, String text, String help) {}

  public static FieldAvailability of(JsonNode schema) {
    if (!schema.has("x-since") && !schema.has("x-until")) {
      return ALWAYS;
    }
    return new FieldAvailability(
        schema.path("x-since").valueStream().map(version -> SemVer.of(version.asString())).toList(),
        SemVer.parse(schema.path("x-until").asString("")),
        schema.path("x-replaced-by").asString(""));
  }

  /** Says which releases of the target lack the field, if that matters to the addon. */
  public Optional<ReleaseGap> gapOn(Target target) {
    if (until.isPresent() && isGone(target, until.get())) {
      return Optional.of(
          new ReleaseGap(
              Severity.ERROR,
              "was removed in KubeBlocks v" + until.get(),
              (successor.isEmpty() ? "remove it" : "use `" + successor + "`")
                  + ", or target an earlier release"));
    }
    if (since.isEmpty() || lineOf(since.get(since.size() - 1)).compareTo(target.line()) < 0) {
      return Optional.empty();
    }
    SemVer first =
        since.stream()
            .filter(version -> lineOf(version).compareTo(target.line()) >= 0)
            .findFirst()
            .orElseThrow();
    String text = "exists only from KubeBlocks v" + first + " on";
    String help = "remove it, or make the chart ask for that release";
    if (lineOf(first) != target.line() && target.guessed()) {
      boolean declared = target.floor().filter(floor -> floor.isAtLeast(first)).isPresent();
      return declared
          ? Optional.empty()
          : Optional.of(
              new ReleaseGap(
                  Severity.WARNING,
                  text + ", but the chart's version says " + target.line(),
                  help));
    }
    if (lineOf(first) != target.line() || target.exact().isPresent()) {
      return target.isExactlyFrom(first)
          ? Optional.empty()
          : Optional.of(new ReleaseGap(Severity.ERROR, text + ", not in " + target, help));
    }
    SemVer stable = LATEST_STABLE.get(target.line());
    if (stable == null || target.floor().filter(floor -> floor.isAtLeast(first)).isPresent()) {
      return Optional.empty();
    }
    if (!stable.isAtLeast(first)) {
      return Optional.of(new ReleaseGap(Severity.WARNING, text + ", not in v" + stable, help));
    }
    return target
        .floor()
        .map(
            floor ->
                new ReleaseGap(Severity.NOTE, text + ", but the chart allows v" + floor, help));
  }

  private static boolean isGone(Target target, SemVer removal) {
    return target.exact().isPresent()
        ? target.isExactlyFrom(removal)
        : target.line().compareTo(lineOf(removal)) >= 0;
  }

  private static ReleaseLine lineOf(SemVer version) {
    return ReleaseLine.of(version).orElseThrow();
  }
}

package io.kbguard.rules.model;

import java.util.Arrays;
import java.util.Optional;

/** A line of KubeBlocks releases that kbguard knows. */
public enum ReleaseLine {
  V1_0(0),
  V1_1(1),
  V1_2(2);

  /** The line that applies when nothing says otherwise. */
  public static final ReleaseLine NEWEST = V1_2;

  private final int minor;

  ReleaseLine(int minor) {
    this.minor = minor;
  }

  public static Optional<ReleaseLine> of(SemVer version) {
    return Arrays.stream(values())
        .filter(line -> version.major() == 1 && version.minor() == line.minor)
        .findFirst();
  }

  /**
   * Returns the line that a chart's version stands for. Past the newest line, that is the newest.
   */
  static Optional<ReleaseLine> ofChart(SemVer version) {
    boolean later = version.major() > 1 || (version.major() == 1 && version.minor() > NEWEST.minor);
    return later ? Optional.of(NEWEST) : of(version);
  }

  @Override
  public String toString() {
    return "1." + minor;
  }
}

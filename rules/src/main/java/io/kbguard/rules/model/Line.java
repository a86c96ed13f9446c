package io.kbguard.rules.model;

import java.util.Arrays;
import java.util.Optional;

/** A line of KubeBlocks releases that kbguard knows. */
public enum Line {
  V1_0(0),
  V1_1(1),
  V1_2(2);

  /** The line that applies when nothing says otherwise. */
  public static final Line NEWEST = V1_2;

  private final int minor;

  Line(int minor) {
    this.minor = minor;
  }

  public static Optional<Line> of(SemVer version) {
    return Arrays.stream(values())
        .filter(line -> version.major() == 1 && version.minor() == line.minor)
        .findFirst();
  }

  @Override
  public String toString() {
    return "1." + minor;
  }
}

package io.kbguard.ensemble.join;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * The version of what the join step keeps in a definition and on a volume. Version 1 is never
 * written down. A release that changes a meaning must write a greater one, so that this one stops.
 */
public final class FormatVersion {
  /** The option of {@code kbguard join} by which a definition states its version. */
  public static final String OPTION = "--format-version";

  private static final String KNOWN = "1";

  private FormatVersion() {}

  /** Says why something cannot be read, if it states a version, and that is not the known one. */
  public static Optional<String> refusal(String holder, String version) {
    if (version.isEmpty() || version.equals(KNOWN)) {
      return Optional.empty();
    }
    return Optional.of(
        version.matches("[0-9]{1,9}")
            ? "%s has version %s, and this kbguard knows only %s; use a newer kbguard"
                .formatted(holder, version, KNOWN)
            : holder + " has a version that is not a number");
  }

  /** Fails unless the step knows the version of both its options and its folder on the volume. */
  public static void require(String ofOptions, Path folder) throws JoinException, IOException {
    Path file = folder.resolve("version");
    Optional<String> refusal = refusal("the definition's join step", ofOptions);
    if (refusal.isEmpty()) {
      refusal = refusal(file.toString(), VolumeFiles.read(file).orElse("").strip());
    }
    if (refusal.isPresent()) {
      throw new JoinException(refusal.get());
    }
  }
}

package io.kbguard.cli.lint;

import io.kbguard.linter.LintRequest;
import io.kbguard.linter.config.Project;
import io.kbguard.rules.Severity;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code lint} that decide which findings count. */
final class GateOptions {
  enum FailOn {
    ERROR,
    WARNING,
    NOTE,
    NEVER;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  @Option(
      names = "--since",
      paramLabel = "REF",
      description = "Check what has changed since this branch left REF, and report what is new.")
  private @Nullable String since;

  @Option(
      names = "--fail-on",
      paramLabel = "SEVERITY",
      description = "One of ${COMPLETION-CANDIDATES}. Default: error.")
  private @Nullable FailOn failOn;

  LintRequest request(
      List<String> paths, List<String> addons, Project project, Optional<Path> baseline) {
    Optional<Severity> least =
        failOn == null
            ? project.config().failOn()
            : Stream.of(Severity.values())
                .filter(each -> each.name().equals(failOn.name()))
                .findFirst();
    return new LintRequest(paths, addons, Optional.ofNullable(since), baseline, least);
  }
}

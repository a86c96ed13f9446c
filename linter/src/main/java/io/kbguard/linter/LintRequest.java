package io.kbguard.linter;

import io.kbguard.rules.Severity;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * What the user asks of one run.
 *
 * @param paths {@code -} stands for standard input
 * @param addons the paths of addons that are not checked, but that the inputs may use
 * @param since a Git revision, whose findings are not reported
 * @param failOn the least severity that fails the run; empty if none does
 */
public record LintRequest(
    List<String> paths,
    List<String> addons,
    Optional<String> since,
    Optional<Path> baseline,
    Optional<Severity> failOn) {}

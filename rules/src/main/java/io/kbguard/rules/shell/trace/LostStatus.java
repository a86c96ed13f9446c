package io.kbguard.rules.shell.trace;

import java.util.Optional;

/**
 * A command whose failure nothing notices.
 *
 * @param consumer the last command of its pipeline, if the lack of {@code pipefail} is the cause
 */
public record LostStatus(TraceStep step, Optional<TraceStep> consumer) {}

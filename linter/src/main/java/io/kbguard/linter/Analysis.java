package io.kbguard.linter;

import io.kbguard.linter.check.CheckedInputs;
import io.kbguard.linter.config.Project;
import io.kbguard.linter.report.LintReport;

/** A run's report, with what it was made from. */
public record Analysis(Project project, CheckedInputs checked, LintReport report) {}

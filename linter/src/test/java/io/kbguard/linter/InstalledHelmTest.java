package io.kbguard.linter;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.linter.helm.Helm;
import io.kbguard.linter.helm.HelmValues;
import io.kbguard.linter.helm.InstalledHelm;
import io.kbguard.linter.report.Diagnostic;
import io.kbguard.linter.report.LintReport;
import io.kbguard.rules.schema.Schemas;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The user's Helm is a script here, which prints a chart's only template as it finds it. */
class InstalledHelmTest {
  private static final String PRINT =
      "printf -- '---\\n# Source: a/templates/cmpd.yaml\\n'; cat \"$3/templates/cmpd.yaml\"";

  @TempDir Path folder;

  /** Each rendering waits for the other to begin, so one that ran alone would be stopped. */
  @Test
  void twoChartsAreRenderedAtOnce() {
    Workspace files = new Workspace(folder).addon("all/a", "Soon").addon("all/b", "Soon");
    String meet =
        """
        cd "$(dirname "$0")"
        touch "begun.$$"
        until [ "$(ls begun.* | wc -l)" -eq 2 ]; do sleep 0.05; done
        """;

    LintReport report = lint(files, meet + PRINT);

    assertThat(report.failures()).isEmpty();
    assertThat(report.diagnostics()).map(Diagnostic::chart).containsExactly("a", "b");
  }

  @Test
  void templatesReachItUnchanged() {
    Workspace files = new Workspace(folder).addon("all/a", "helm.sh/hook");

    assertThat(
            lint(files, "grep -q helm.sh/hook \"$3/templates/cmpd.yaml\" && " + PRINT)
                .diagnostics())
        .singleElement()
        .satisfies(finding -> assertThat(finding.message()).contains("`helm.sh/hook`"));
  }

  private static LintReport lint(Workspace files, String script) {
    Path program = files.file("bin/helm", "#!/bin/sh\n" + script + "\n").path("bin/helm");
    assertThat(program.toFile().setExecutable(true)).isTrue();
    Helm helm = new InstalledHelm(program.toString());
    return files.lint(
        Workspace.options(Schemas.shipped(), helm, HelmValues.NONE, List.of()), "all");
  }
}

package io.kbguard.linter;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.linter.helm.HelmValues;
import io.kbguard.linter.report.Diagnostic;
import io.kbguard.linter.report.LintReport;
import io.kbguard.linter.source.SourceFile;
import io.kbguard.rules.cel.CustomRule;
import io.kbguard.rules.format.FormatException;
import io.kbguard.rules.schema.Schemas;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A hook is checked like any other object, with its annotations as the chart spells them. */
class HooksTest {
  private static final String SHOW_ANNOTATIONS =
      """
      rules:
        - id: show-hook
          require: "false"
          message: there is no hook
          message-expression: >-
            object.metadata.annotations['helm.sh/hook'] + ' '
            + object.metadata.annotations['helm.sh/hook-weight']
      """;
  private static final String FROM_VALUES = "{{ toJson .Values.notes }}";
  private static final String VALUES =
      "notes: {helm.sh/hook: post-install, helm.sh/hook-weight: '5'}";

  @TempDir Path folder;

  @Test
  void anAnnotationInATemplate() throws FormatException {
    assertSeen("{helm.sh/hook: post-install, helm.sh/hook-weight: '5'}", HelmValues.NONE);
  }

  @Test
  void anAnnotationFromTheChartsValues() throws FormatException {
    new Workspace(folder).file("db/values.yaml", VALUES);
    assertSeen(FROM_VALUES, HelmValues.NONE);
  }

  @Test
  void anAnnotationFromAValuesFile() throws FormatException {
    assertSeen(
        FROM_VALUES, new HelmValues(List.of(new SourceFile("prod.yaml", VALUES)), List.of()));
  }

  @Test
  void anAnnotationFromSet() throws FormatException {
    new Workspace(folder).file("db/values.yaml", "notes: {helm.sh/hook-weight: '5'}");
    assertSeen(
        FROM_VALUES, new HelmValues(List.of(), List.of("notes.helm\\.sh/hook=post-install")));
  }

  private void assertSeen(String annotations, HelmValues values) throws FormatException {
    String definition =
        Workspace.definition("db", "Immediately")
            .replace("metadata:\n", "metadata:\n  annotations: " + annotations + "\n");
    Workspace files = new Workspace(folder).chart("db").file("db/templates/cmpd.yaml", definition);
    List<CustomRule> rules = CustomRule.parse(SHOW_ANNOTATIONS, List.of());

    LintReport report =
        files.lint(Workspace.options(Schemas.shipped(), Workspace.HELM, values, rules), "db");

    assertThat(report.failures()).isEmpty();
    assertThat(report.diagnostics()).map(Diagnostic::message).containsExactly("post-install 5");
  }
}

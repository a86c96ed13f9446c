package io.kbguard.linter;

import static io.kbguard.linter.Workspace.definition;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kbguard.linter.config.CrdFolder;
import io.kbguard.linter.files.FileBoundary;
import io.kbguard.linter.helm.HelmValues;
import io.kbguard.linter.report.LintReport;
import io.kbguard.rules.schema.Schemas;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CrdFolderTest {
  private static final String CRD =
      """
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata:
        name: componentdefinitions.apps.kubeblocks.io
      spec:
        versions:
          - name: v1
            served: true
            schema:
              openAPIV3Schema:
                type: object
                properties:
                  apiVersion: {type: string}
                  kind: {type: string}
                  metadata: {type: object}
                  spec:
                    type: object
                    properties:
                      runtime: {type: object, x-kubernetes-preserve-unknown-fields: true}
      """;

  @TempDir Path root;

  @Test
  void theGivenCrdDecidesWhichFieldsExist() throws InputException {
    Workspace files =
        new Workspace(root)
            .file("crds/deep/any-name.yml", CRD)
            .file("a.yaml", definition("db", "Immediately").replace("  lifec", "  »lifec"));
    Schemas schemas = CrdFolder.read(files.path("crds"), FileBoundary.within(root));
    LintReport report =
        files.lint(
            Workspace.options(schemas, Workspace.HELM, HelmValues.NONE, List.of()), "a.yaml");
    assertThat(files.places(report)).isEqualTo(files.marks());
  }

  @Test
  void aPatternThatMultipliesIsRefusedByName() {
    String pattern = "kind: {type: string, pattern: '((((a{99}){99}){99}){99}){99}'}";
    new Workspace(root).file("a.yaml", CRD.replace("kind: {type: string}", pattern));
    assertThatThrownBy(() -> CrdFolder.read(root, FileBoundary.within(root)))
        .hasMessageContainingAll("a.yaml", "too large");
  }

  @Test
  void aFolderWithoutTheCrdOrWithTwoIsRefused() {
    assertThatThrownBy(() -> CrdFolder.read(root, FileBoundary.within(root)))
        .hasMessageContaining("no CRD");
    new Workspace(root).file("1.0/a.yaml", CRD).file("1.1/a.yaml", CRD);
    assertThatThrownBy(() -> CrdFolder.read(root, FileBoundary.within(root)))
        .hasMessageContaining("two CRDs");
  }
}

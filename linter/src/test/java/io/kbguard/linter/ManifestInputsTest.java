package io.kbguard.linter;

import static io.kbguard.linter.Workspace.definition;
import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.linter.report.LintReport;
import io.kbguard.linter.source.ManifestOrigin;
import io.kbguard.linter.source.Snippet;
import io.kbguard.linter.source.SourceFile;
import io.kbguard.rules.tree.Documents;
import io.kbguard.rules.tree.Place;
import io.kbguard.rules.tree.SyntaxException;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ManifestInputsTest {
  private static final String LEGACY = definition("old", "Soon").replace("/v1", "/v1alpha1");
  private static final String SERVICE = "apiVersion: v1\nkind: Service\nmetadata: {name: db}\n";
  private static final String JSON =
      """
      {"apiVersion": "apps.kubeblocks.io/v1", "kind": "ComponentDefinition",
       "metadata": {"name": "db", "uid": "1"},
       "spec": {"runtime": {"containers": [{"name": "db", "image": "db:1"}]},
        "lifecycleActions": {"postProvision": {"preCondition": »"Soon", "exec": {"command": ["true"]}}}}}
      """;

  private Workspace files;

  @BeforeEach
  void start(@TempDir Path root) {
    files = new Workspace(root);
  }

  @Test
  void aFolderOfManifestsWithEmptyDocumentsAndOtherKinds() {
    files
        .file("all/a.yml", "---\n# nothing\n---\n" + SERVICE + "---\n" + definition("a", "»Soon"))
        .file("all/deep/b.json", JSON)
        .file("all/notes.txt", definition("c", "Soon"));
    LintReport report = files.lint("all");
    assertThat(files.places(report)).isEqualTo(files.marks());
    assertThat(report.objects()).isEqualTo(2);
  }

  @Test
  void theListsOfKubectlGet() {
    String item = "- " + definition("a", "»Soon").indent(2).substring(2);
    files
        .file("a.yaml", "apiVersion: v1\nitems:\n" + item + "kind: List\n")
        .file(
            "b.json", "{\"apiVersion\": \"v1\", \"kind\": \"List\", \"items\": [\n" + JSON + "]}");
    assertThat(files.places(files.lint("a.yaml", "b.json"))).isEqualTo(files.marks());
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void standardInputAsWindowsWritesIt(String charset) {
    String text = "\uFEFF" + definition("db", "Soon").replace("\n", "\r\n");
    assertThat(files.places(Workspace.lintInput(text.getBytes(Charset.forName(charset)))))
        .containsExactly("<stdin>:12:21");
  }

  @Test
  void emptyStandardInputIsNoPass() {
    assertThat(Workspace.lintInput(new byte[0]).exitCode()).isEqualTo(2);
  }

  @Test
  void foldersThatHoldTwoStatesOfOneDefinitionAreJudgedApart() {
    files
        .file("all/after/a.yaml", definition("db", "Immediately"))
        .file("all/before/a.yaml", definition("db", "»Soon"));
    assertThat(files.places(files.lint("all"))).isEqualTo(files.marks());
  }

  @Test
  void aPathWithNothingToCheckIsAFailureEvenBesideAGoodOne() throws IOException {
    Files.createDirectory(files.path("empty"));
    files.file("a.yaml", definition("db", "Immediately")).file("blank.yaml", "");
    assertThat(files.failures(files.lint("a.yaml", "missing", "empty", "blank.yaml")))
        .satisfiesExactly(
            each -> assertThat(each).startsWith("missing: no such file or folder"),
            each -> assertThat(each).startsWith("empty: nothing to check"),
            each -> assertThat(each).startsWith("blank.yaml: nothing to check"));
  }

  @Test
  void otherKindsAreSkippedBesideADefinitionButAreNothingToCheckAlone() {
    files.file("a.yaml", definition("db", "Immediately")).file("b.yaml", SERVICE);
    assertThat(files.lint("a.yaml", "b.yaml").exitCode()).isZero();
    assertThat(files.failures(files.lint("b.yaml")))
        .containsExactly(
            "b.yaml: nothing to check: there is no KubeBlocks definition, only Service");
  }

  @Test
  void aLegacyDefinitionGetsOneNoteAndIsNoPassAlone() {
    files.file("old.yaml", LEGACY).file("new.yaml", definition("db", "Immediately"));
    LintReport beside = files.lint("old.yaml", "new.yaml");
    assertThat(beside.diagnostics()).map(each -> each.rule()).containsExactly("not-checked");
    assertThat(beside.exitCode()).isZero();
    assertThat(files.lint("old.yaml").exitCode()).isEqualTo(2);
  }

  @Test
  void theCurrentBackupKindsOfALegacyAddonDoNotMakeItPass() {
    String actionSet =
        """
        apiVersion: dataprotection.kubeblocks.io/v1alpha1
        kind: ActionSet
        metadata: {name: dump}
        spec: {backupType: Full}
        """;
    files.file("all/old.yaml", LEGACY).file("all/backup.yaml", actionSet);
    assertThat(files.failures(files.lint("all"))).singleElement().asString().contains("0.9");
    assertThat(files.lint("all/backup.yaml", "all/old.yaml").exitCode()).isEqualTo(2);
  }

  @Test
  void brokenManifestsAreFailuresWithTheirLine() {
    files
        .file("a.yaml", definition("db", "[Soon"))
        .file("b.yaml", "\n" + definition("db", "Soon").replace("kind:", "Kind:"))
        .file("c.yaml", new byte[] {'a', ':', ' ', (byte) 0xe9, '\n'});
    assertThat(files.failures(files.lint("a.yaml", "b.yaml", "c.yaml")))
        .satisfiesExactlyInAnyOrder(
            each -> assertThat(each).startsWith("a.yaml: line 13: not valid YAML"),
            each -> assertThat(each).isEqualTo("b.yaml: line 2: this object has no `kind`"),
            each -> assertThat(each).startsWith("c.yaml: the text is not UTF-8"));
  }

  @Test
  void aPlaceInAScriptIsOnItsOwnLine() throws SyntaxException {
    String text =
        "a: |\n  echo\n\n  wait »BAD\nb: >\n  echo;\n  wait »BAD\nc: \"echo\\nwait »BAD\"\n";
    SourceFile file = new SourceFile("a.yaml", text.replace("»", ""));
    files.file("a.yaml", text);
    assertThat(Documents.read(file.text()).get(0).fields())
        .map(node -> Place.inText(node, node.text().indexOf("BAD"), node.text().indexOf("BAD") + 3))
        .map(place -> files.show(Snippet.of(new ManifestOrigin(file).locate(place))))
        .isEqualTo(files.marks());
  }
}

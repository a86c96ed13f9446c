package io.kbguard.cli;

import static io.kbguard.cli.Repo.DEFINITION;
import static io.kbguard.cli.Repo.template;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FixTest {
  private static final String FILE = template("db");

  private Repo repo;

  @BeforeEach
  void writeASoundChart(@TempDir Path folder) {
    repo = Repo.in(folder).chart("db");
  }

  private static String with(String lines) {
    return DEFINITION.replace(
        "      preCondition: Immediately", "      " + lines.replace("\\n", "\n      "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "preCondition: runtimeReady  # runtimeReady | preCondition: RuntimeReady  # runtimeReady",
        "preCondition: 'Immediatly' | preCondition: 'Immediately'",
        "precondition: runtime-ready | preCondition: RuntimeReady",
        "timeoutSecond: {{ add 1 2 }} | timeoutSeconds: {{ add 1 2 }}",
        "timeoutSeconds: \"30\" | timeoutSeconds: 30",
        "retryPolicy: {maxRetires: '3', retryInterval: 0} | retryPolicy: {maxRetries: 3,"
            + " retryInterval: 0}",
        "timeoutSeconds: 5\\n# why\\ntimeoutSeconds: 5 | timeoutSeconds: 5\\n# why"
      })
  void aCertainEditIsMadeAndASecondRunChangesNothing(String wrong, String right) {
    assertThat(repo.write(FILE, with(wrong)).findings()).isNotEmpty();
    assertThat(repo.findings("--fix")).isEmpty();
    assertThat(repo.read(FILE)).isEqualTo(with(right));
    assertThat(repo.lint("--fix").json().has("remarks")).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "preCondition: Ready",
        "preCondition: {{ \"runtimeReady\" }}",
        "timeoutSeconds: \"030\"",
        "timeoutSeconds: 5\\ntimeoutSecond: 6",
        "timeoutSeconds: 5\\ntimeoutSeconds: 6",
        "timeoutSeconds: 5\\n{{- if true }}\\ntimeoutSeconds: 5\\n{{- end }}",
        "retryPolicies: [1]"
      })
  void anEditThatNeedsJudgementIsLeft(String wrong) {
    assertThat(repo.write(FILE, with(wrong)).findings("--fix")).isNotEmpty();
    assertThat(repo.read(FILE)).isEqualTo(with(wrong));
  }

  @Test
  void aNumberWhereAStringBelongsIsQuotedAndAnEnumIsRespelt() {
    String env = "db:1\n        imagePullPolicy: Always\n        env: [{name: PORT, value: %s}]";
    String text = DEFINITION.replace("db:1", env) + "  updateStrategy: %s\n";
    assertThat(repo.write(FILE, text.formatted("80", "serial")).findings("--fix")).isEmpty();
    assertThat(repo.read(FILE)).isEqualTo(text.formatted("\"80\"", "Serial"));
  }

  @Test
  void aHelpersLineThatIsRightInAnotherUseIsLeft() {
    String helper = "{{- define \"name\" -}}\nminReadySeconds: 5\n{{- end }}\n";
    repo.write("addons/db/templates/_a.tpl", helper);
    // The spec wants a number there, and a label a string.
    repo.write(
        FILE,
        DEFINITION
            + "  {{- include \"name\" . | nindent 2 }}\n"
            + "  labels:\n"
            + "    {{- include \"name\" . | nindent 4 }}\n");
    assertThat(repo.findings("--fix")).hasSize(1);
    assertThat(repo.read("addons/db/templates/_a.tpl")).isEqualTo(helper);
  }

  @Test
  void lineEndsAByteOrderMarkAndTheFilesModeAreKept() throws IOException {
    String manifest = "\uFEFF" + DEFINITION.replaceAll("\\{\\{.*", "plain").replace("\n", "\r\n");
    Path file =
        repo.write("a.yaml", manifest.replace("Immediately", "immediately"))
            .root()
            .resolve("a.yaml");
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-----"));
    assertThat(repo.findings("--fix")).isEmpty();
    assertThat(repo.read("a.yaml")).isEqualTo(manifest);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rwxr-----");
  }

  @Test
  void diffChangesNothingAndPrintsAPatchThatGitApplies() {
    String wrong = DEFINITION.strip().replace("ClusterReady", "clusterReady");
    Run run = repo.write(FILE, wrong).lint("--diff");
    assertThat(run.status()).isEqualTo(1);
    assertThat(repo.read(FILE)).isEqualTo(wrong);
    assertThat(run.err()).contains("needs a version after 1.0.0");
    repo.write("fix.patch", run.out()).git("apply", "fix.patch");
    assertThat(repo.read(FILE)).isEqualTo(DEFINITION.strip());
    assertThat(repo.lint("--diff")).extracting(Run::status, Run::out).containsExactly(0, "");
  }

  @Test
  void aFixThatLeavesTheSpecAsItWasAsksForNoNewVersion() {
    repo.write(FILE, with("timeoutSeconds: 5\\ntimeoutSeconds: 5"));
    assertThat(repo.lint("--fix").out()).contains("Fixed ").doesNotContain("needs a version");
  }

  @Test
  void aWaivedFindingIsNotFixed() {
    String waived = with("preCondition: immediately # kbguard:waive precondition-invalid -- fork");
    repo.write(FILE, waived).lint("--fix");
    assertThat(repo.read(FILE)).isEqualTo(waived);
  }
}

package io.kbguard.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LintCommandTest {
  private static final String DEFINITION =
      """
      apiVersion: apps.kubeblocks.io/v1
      kind: ComponentDefinition
      metadata:
        name: db
      spec:
        runtime:
          containers: [{name: db, image: "db:1"}]
        lifecycleActions:
          postProvision:
            preCondition: {{ .Values.when }}
            exec: {command: ["true"]}
      """;

  @TempDir Path folder;
  private String chart;

  @BeforeEach
  void writeChart() throws IOException {
    write("db/Chart.yaml", "apiVersion: v2\nname: db\nversion: 1.0.0\n");
    write("db/values.yaml", "when: Immediately\n");
    write("db/templates/cmpd.yaml", DEFINITION);
    chart = folder.resolve("db").toString();
  }

  @Test
  void aSoundChartExitsWithZero() {
    assertThat(lint(chart))
        .isEqualTo(
            new Run(
                0,
                "Judged against KubeBlocks 1.0.\nChecked 1 object in 1 chart: no findings.\n",
                ""));
  }

  @Test
  void anErrorExitsWithOne() {
    Run run = lint(chart, "--set", "when=Soon");
    assertThat(run.status()).isEqualTo(1);
    assertThat(run.out()).contains("error[precondition-invalid]", "db/templates/cmpd.yaml:10:21");
  }

  @Test
  void warningsAloneExitWithZero() throws IOException {
    write("db/templates/cmpd.yaml", DEFINITION.replace("postProvision", "roleProbe"));
    Run run = lint(chart, "--set", "when=Soon");
    assertThat(run.out()).contains("warning[precondition-invalid]");
    assertThat(run.status()).isZero();
  }

  @Test
  void aFailureExitsWithTwoAndJsonHoldsBothItAndTheFindings() throws IOException {
    Run run = lint("--format=json", "-f", write("prod.yaml", "when: Soon\n"), chart, "missing");
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.json().at("/findings/0/rule").asString()).isEqualTo("precondition-invalid");
    assertThat(run.json().at("/findings/0/chart").asString()).isEqualTo("db");
    assertThat(run.json().at("/failures/0/path").asString()).isEqualTo("missing");
  }

  @ParameterizedTest
  @CsvSource({
    "--values=missing.yaml, -f: no such file",
    "--crds=missing, --crds: no such file",
    "--helm=missing/helm, Cannot run program",
    "'', the path is empty"
  })
  void anArgumentThatNamesNothingIsAFailureInTheReport(String argument, String reason) {
    Run run = lint(chart, argument, "--format=json");
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.json().at("/failures/0/message").asString()).contains(reason);
  }

  @ParameterizedTest
  @CsvSource({
    "--format=xml, --format",
    "--kubeblocks=0.9, 1.0",
    "--kubeblocks=latest, 'latest'",
    "--formt=json, --format",
    "--set, Missing required parameter"
  })
  void aBadFlagExitsWithTwoAndPrintsNoReport(String flag, String hint) {
    Run run = lint(chart, flag);
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.out()).isEmpty();
    assertThat(run.err()).contains(hint, "kbguard lint --help");
  }

  @Test
  void theTargetDecidesWhichFieldsExist() throws IOException {
    write(
        "db/templates/cmpd.yaml",
        DEFINITION + "  systemAccounts: [{name: root, passwordGenerationPolicy: {length: 16}}]\n");
    assertThat(lint(chart).status()).isZero();
    assertThat(lint(chart, "--kubeblocks=v1.2.0-alpha.3").out()).contains("[unknown-field]");
  }

  @Test
  void theUsersHelmGetsTheValuesAndItsComplaintIsShown() throws IOException {
    String helm = write("helm", "#!/bin/sh\necho \"Error: refused $*\" >&2\nexit 1\n");
    Files.setPosixFilePermissions(Path.of(helm), PosixFilePermissions.fromString("rwx------"));
    String values = write("prod.yaml", "a: 1\n");
    assertThat(lint(chart, "--helm", helm, "-f", values, "--set", "a={1,2}").out())
        .contains(
            "Helm cannot render it: refused template release-name %s --namespace default --values=%s --set=a={1,2}"
                .formatted(chart, values));
  }

  @Test
  void colourCanBeForced() {
    assertThat(Run.of("lint", "--color=always", "missing").out()).startsWith("\033[");
  }

  private static Run lint(String... arguments) {
    return Run.of(
        Stream.concat(Stream.of("lint", "--no-cache", "--color=never"), Stream.of(arguments))
            .toArray(String[]::new));
  }

  private String write(String name, String text) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    return Files.writeString(folder.resolve(name), text).toString();
  }
}

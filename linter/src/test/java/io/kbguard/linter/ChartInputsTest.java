package io.kbguard.linter;

import static io.kbguard.linter.Workspace.definition;
import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.linter.helm.HelmValues;
import io.kbguard.linter.report.LintReport;
import io.kbguard.linter.source.SourceFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChartInputsTest {
  private Workspace files;

  @BeforeEach
  void start(@TempDir Path root) {
    files = new Workspace(root);
  }

  @Test
  void aCloneIsCheckedWithoutItsLibraryAndStaysUntouched() throws IOException {
    String usesLib = "dependencies: [{name: lib, version: 1.0.0, repository: file://../lib}]";
    files
        .chart("repo/addons/lib", "type: library")
        .file("repo/addons/lib/templates/_a.tpl", "{{- define \"lib.name\" }}db{{ end }}")
        .chart("repo/addons/db", usesLib)
        .file(
            "repo/addons/db/templates/a.yaml", definition("{{ include \"lib.name\" . }}", "»Soon"))
        .file("repo/ci.yaml", "not: [yaml")
        .file("repo/backup.tar.gz", "not a chart")
        .file("repo/.old/a.yaml", definition("hidden", "Soon"));
    List<Path> before = allFiles();

    LintReport report = files.lint("repo");

    assertThat(report.failures()).isEmpty();
    assertThat(files.places(report)).isEqualTo(files.marks());
    assertThat(report.charts()).isEqualTo(1);
    assertThat(report.exitCode()).isEqualTo(1);
    assertThat(report.skipped())
        .extracting(each -> Path.of(each.path()).getFileName().toString())
        .containsExactlyInAnyOrder("lib", "ci.yaml");
    assertThat(allFiles()).isEqualTo(before);
  }

  @Test
  void aLibraryChartIsSkippedAmongOthersButIsNothingToCheckAlone() {
    files.chart("lib", "type: library").addon("db", "Immediately");
    assertThat(files.lint("db", "lib").exitCode()).isZero();
    assertThat(files.failures(files.lint("lib")))
        .containsExactly("lib: nothing to check: it is a library chart");
  }

  @Test
  void aChartThatIsNamedInSeveralWaysIsCheckedOnce() {
    files.addon("all/db", "»Soon");
    assertThat(files.places(files.lint("all", "all/db", "all/db/Chart.yaml")))
        .isEqualTo(files.marks());
  }

  @Test
  void aPackageIsCheckedLikeItsFolder() throws IOException {
    LintReport report = files.addon("db", "Soon").pack("db", "db-1.0.0.tgz").lint("db-1.0.0.tgz");
    assertThat(files.places(report)).containsExactly("db-1.0.0.tgz/db/templates/cmpd.yaml:12:21");
    assertThat(report.diagnostics().get(0).chart()).isEqualTo("db");
  }

  @Test
  void aTruncatedPackageIsAFailure() throws IOException {
    byte[] whole = Files.readAllBytes(files.addon("db", "Soon").pack("db", "a.tgz").path("a.tgz"));
    files.file("cut.tgz", Arrays.copyOf(whole, whole.length / 2));
    assertThat(files.failures(files.lint("cut.tgz")))
        .singleElement()
        .asString()
        .contains("damaged");
  }

  @Test
  void aVendoredDependencyIsUsedUnderItsAlias() throws IOException {
    files
        .addon("db", "Soon")
        .chart(
            "app",
            "dependencies:",
            "- {name: db, alias: store, version: 1.0.0, repository: https://example.invalid}")
        .pack("db", "app/charts/db-1.0.0.tgz");
    assertThat(files.places(files.lint("app")))
        .containsExactly("app/charts/db-1.0.0.tgz/db/templates/cmpd.yaml:12:21");
  }

  @Test
  void localDependenciesNestAndMayBeInRequirementsYaml() {
    files
        .addon("db", "»Soon")
        .file("middle/Chart.yaml", "apiVersion: v1\nname: middle\nversion: 1.0.0\n")
        .file(
            "middle/requirements.yaml",
            "dependencies: [{name: db, alias: store, version: 1.0.0, repository: file://../db}]")
        .chart("top", "dependencies: [{name: middle, version: 1.x, repository: file://../middle}]");
    assertThat(files.places(files.lint("top"))).isEqualTo(files.marks());
  }

  @ParameterizedTest
  @CsvSource({
    "https://example.invalid/charts, helm dependency build",
    "file://../nowhere, the dependency `part` is not at nowhere",
    "file://../db, the dependencies form a loop"
  })
  void aDependencyThatIsNotAtHandIsAFailure(String repository, String reason) {
    files
        .addon("db", "Immediately")
        .chart(
            "db", "dependencies: [{name: part, version: 1.0.0, repository: " + repository + "}]");
    assertThat(files.failures(files.lint("db"))).singleElement().asString().contains(reason);
  }

  @Test
  void aBrokenChartGivesHelmsReasonAndTheOthersAreStillChecked() {
    files
        .chart("all/broken")
        .file("all/broken/templates/a.yaml", "{{ fail \"set a password\" }}")
        .addon("all/db", "»Soon");

    LintReport report = files.lint("all");

    assertThat(files.failures(report))
        .containsExactly(
            "all/broken: Helm cannot render it: execution error at (broken/templates/a.yaml:1:3):"
                + " set a password");
    assertThat(files.places(report)).isEqualTo(files.marks());
    assertThat(report.exitCode()).isEqualTo(2);
  }

  @Test
  void aChartThatRendersNothingIsNothingToCheck() {
    assertThat(files.failures(files.chart("db").lint("db")))
        .singleElement()
        .asString()
        .startsWith("db: nothing to check");
  }

  @Test
  void aTemplateOnItsOwnNamesItsChart() {
    files.chart("db").file("db/templates/a.yaml", "{{- if true }}\n" + definition("db", "Soon"));
    assertThat(files.failures(files.lint("db/templates/a.yaml")))
        .containsExactly("db/templates/a.yaml: it is a Helm template; name its chart, db");
  }

  @Test
  void aDefectThatVersionVariantsRepeatIsReportedOnce() {
    files
        .chart("db")
        .file(
            "db/templates/a.yaml",
            "{{- range list 7 8 9 }}\n---\n" + definition("db-{{ . }}", "»Soon") + "{{- end }}");

    LintReport report = files.lint("db");

    assertThat(files.places(report)).isEqualTo(files.marks());
    assertThat(report.diagnostics().get(0).alsoIn()).containsExactly("db-8", "db-9");
  }

  @Test
  void aDefectOfAHelperThatSeveralKindsShareIsReportedOnce() {
    String labelled = "%s\n  labels: {{- include \"labels\" . | nindent 4 }}";
    files
        .chart("db")
        .file("db/templates/_a.tpl", "{{- define \"labels\" -}}\napp: a\napp: b\n{{- end }}")
        .file("db/templates/a.yaml", definition(labelled.formatted("db"), "Immediately"))
        .file(
            "db/templates/b.yaml",
            "apiVersion: apps.kubeblocks.io/v1\nkind: ComponentVersion\nmetadata:\n  name: "
                + labelled.formatted("versions"));
    assertThat(files.lint("db").diagnostics())
        .filteredOn(entry -> entry.rule().equals("duplicate-key"))
        .singleElement()
        .satisfies(entry -> assertThat(entry.alsoIn()).containsExactly("versions"));
  }

  @Test
  void oneLineWithTwoDifferentDefectsGivesTwoFindings() {
    files
        .chart("db")
        .file(
            "db/templates/a.yaml",
            "{{- range list \"Soon\" \"Late\" }}\n---\n"
                + definition("db-{{ lower . }}", "{{ . }}")
                + "{{- end }}");
    assertThat(files.lint("db").diagnostics()).hasSize(2);
  }

  /** The expected values are what Helm 4.2 makes of the same arguments. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a=1 a=2           | {"a":2}
          a=true,b=010      | {"a":true,"b":"010"}
          a={x,y}           | {"a":["x","y"]}
          b=1,a={x\\,y,z}   | {"a":["x,y","z"],"b":1}
          a=x\\,y           | {"a":"x,y"}
          a\\.b=c=d         | {"a.b":"c=d"}
          a={1,2} a[2]=3    | {"a":[1,2,3]}
          a[0].n=é+%,b=     | {"a":[{"n":"é+%"}],"b":""}
          """)
  void setHasHelmsSyntaxAndOrder(String arguments, String expected) {
    assertThat(valuesSeen(new HelmValues(List.of(), List.of(arguments.split(" ")))))
        .endsWith(expected);
  }

  @Test
  void laterValuesFilesWinAndSetWinsOverAll() {
    List<SourceFile> given =
        List.of(
            new SourceFile("z,1.yaml", "{a: 1, b: 1, c: 1}"), new SourceFile("a", "{b: 2, c: 2}"));
    assertThat(valuesSeen(new HelmValues(given, List.of("c=3"))))
        .endsWith("{\"a\":1,\"b\":2,\"c\":3}");
  }

  @Test
  void badValuesAreAFailureThatNamesThem() {
    assertThat(valuesSeen(new HelmValues(List.of(new SourceFile("prod.yaml", "a: [")), List.of())))
        .contains("failed to parse prod.yaml");
    assertThat(valuesSeen(new HelmValues(List.of(), List.of("a"))))
        .contains("--set takes KEY=VALUE");
    assertThat(valuesSeen(new HelmValues(List.of(), List.of("a", "b=1")))).contains("has no value");
  }

  @Test
  void lookupFindsNothingAndTheWordStaysElsewhere() {
    files
        .chart("db")
        .file("db/values.yaml", "lookup: value")
        .file(
            "db/templates/a.yaml",
            """
            {{- /* it's a lookup */}}{{ define "a" }}lookup{{ end }}
            {{- $lookup := "n" | lookup "v1" "Secret" "a" }}
            {{- $all := (lookup "v1" "Pod" "" "").items }}
            {{- fail (toJson (list $lookup $all .Values.lookup "\\"}} lookup" (include "a" .))) }}
            """);
    assertThat(files.failures(files.lint("db")))
        .singleElement()
        .asString()
        .endsWith("[{},null,\"value\",\"\\\"}} lookup\",\"lookup\"]");
  }

  private String valuesSeen(HelmValues values) {
    files.chart("echo").file("echo/templates/a.yaml", "{{ fail (toJson .Values) }}");
    return files.lint(values, "echo").failures().get(0).message();
  }

  private List<Path> allFiles() throws IOException {
    try (Stream<Path> all = Files.walk(files.path(""))) {
      return all.sorted().toList();
    }
  }
}

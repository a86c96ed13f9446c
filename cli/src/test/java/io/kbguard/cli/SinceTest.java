package io.kbguard.cli;

import static io.kbguard.cli.Repo.error;
import static io.kbguard.cli.Repo.template;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SinceTest {
  private static final String SINCE = "--since=main";
  private static final String RENAMED = "1.0.1";

  private Repo repo;

  @BeforeEach
  void commitTwoChartsWithAnOldErrorEach(@TempDir Path folder) {
    repo = Repo.in(folder).brokenChart("db").brokenChart("queue").commit();
  }

  private static int unaffected(Run run) {
    return run.json().at("/notShown/unaffectedCharts").asInt();
  }

  @Test
  void aChangeOutsideTheChartsChecksNothingAndPasses() {
    assertThat(repo.lint().status()).isEqualTo(1);
    Run run = repo.write("README.md", "new").lint(SINCE);
    assertThat(run.status()).isZero();
    assertThat(unaffected(run)).isEqualTo(2);
  }

  @Test
  void anOldErrorStaysOldWhenItsLineMovesItsFileIsRenamedAndTheVersionRises() {
    repo.edit(template("db"), "spec:", "# moved\nspec:").version("db", "1.1.0-dev");
    repo.git("mv", template("db"), "addons/db/templates/other.yaml");
    Run run = repo.lint(SINCE);
    assertThat(repo.findings(run)).isEmpty();
    assertThat(run.json().at("/notShown/notNew").asInt()).isEqualTo(1);
    assertThat(unaffected(run)).isEqualTo(1);
  }

  @Test
  void aNewErrorAndAnUntrackedChartAreReportedAndTheOldErrorsAreNot() {
    repo.edit(template("db"), "ClusterReady", "Soon").version("db", RENAMED).brokenChart("new");
    assertThat(repo.findings(SINCE)).containsExactly(error("db", 15), error("new", 12));
  }

  @Test
  void aSecondCopyOfAnOldErrorIsNew() {
    repo.write(
        "addons/db/templates/a.yaml", repo.read(template("db")).replace("name: {{", "name: a-{{"));
    assertThat(repo.findings(SINCE))
        .containsExactly("error precondition-invalid addons/db/templates/a.yaml:12");
  }

  @Test
  void aChangeOfALibraryIsCheckedInTheChartsThatUseIt() {
    String helper = "addons/lib/templates/_lib.tpl";
    repo.write("addons/lib/Chart.yaml", "apiVersion: v2\nname: lib\nversion: 1.0.0\ntype: library")
        .write(helper, "{{- define \"when\" -}}\npreCondition: ClusterReady\n{{- end }}\n")
        .edit(
            "addons/db/Chart.yaml",
            "name: db",
            "name: db\ndependencies: [{name: lib, version: 1.0.0, repository: 'file://../lib'}]")
        .edit(template("db"), "preCondition: ClusterReady", "{{- include \"when\" . | nindent 6 }}")
        .commit();
    Run run = repo.edit(helper, "ClusterReady", "Later").lint(SINCE);
    assertThat(repo.findings(run)).contains("error precondition-invalid " + helper + ":2");
    assertThat(unaffected(run)).isEqualTo(1);
  }

  @Test
  void removingAChartIsCheckedInTheChartsThatSelectItsDefinitions() {
    repo.chart("db-proxy")
        .write(
            "addons/db/templates/topology.yaml",
            """
            apiVersion: apps.kubeblocks.io/v1
            kind: ClusterDefinition
            metadata: {name: db}
            spec:
              topologies:
                - name: default
                  components:
                    - {name: proxy, compDef: db-proxy}
            """)
        .commit();
    repo.git("rm", "-r", "--quiet", "addons/db-proxy");
    Run run = repo.lint(SINCE);
    assertThat(repo.findings(run))
        .singleElement()
        .asString()
        .endsWith("dangling-reference addons/db/templates/topology.yaml:8");
    assertThat(unaffected(run)).isEqualTo(1);
  }

  @Test
  void whatMainHasFixedSinceTheBranchLeftItIsNotTheBranchsFault() {
    repo.git("branch", "topic");
    repo.chart("db").commit().git("checkout", "--quiet", "topic");
    assertThat(repo.write("addons/db/README.md", "").findings(SINCE)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"1.0.0, error", "1.1.0-alpha.2, warning"})
  void aSpecThatChangesUnderItsNameBlocksUnlessItIsAPreRelease(String version, String severity) {
    repo.version("db", version).write("README.md", version).commit();
    repo.edit(template("db"), "db:1", "db:2");
    assertThat(repo.findings(SINCE))
        .containsExactly(severity + " immutable-change " + template("db") + ":9");
    assertThat(repo.version("db", "1.1.1").findings(SINCE)).isEmpty();
  }

  @Test
  void aChangedValuesFileAffectsItsChartAndIsNoChangeOfTheDefinition() {
    repo.edit(template("db"), "ClusterReady", "{{ .Values.when | default \"ClusterReady\" }}")
        .write("ci/a.yaml", "when: Immediately")
        .write(Repo.CONFIG, "charts: {addons/db: {values: {a: {files: ci/a.yaml}}}}")
        .commit();
    assertThat(repo.write("ci/a.yaml", "when: Never").findings(SINCE))
        .containsExactly(error("db", 15));
  }

  @Test
  void theFirstSettingsOfAChartAreTriedAndItsOldErrorsStayOld() {
    repo.edit(template("db"), "db:1", "db:{{ required \"no tag\" .Values.tag }}")
        .write("addons/db/values.yaml", "tag: 1")
        .commit();
    assertThat(
            repo.write(Repo.CONFIG, "charts: {addons/db: {values: {a: {set: tag=2}}}}")
                .findings(SINCE))
        .isEmpty();
    assertThat(repo.edit(Repo.CONFIG, "tag=2", "tag=null").failure(SINCE))
        .contains("with the values `a`", "no tag");
  }

  @Test
  void twoPackagesOfOneChartAreEachComparedWithThemselves() {
    for (String version : List.of("1.0.0", "1.0.1")) {
      repo.version("db", version)
          .run(Map.of(), "tar", "-C", "addons", "-czf", "db-" + version + ".tgz", "db");
      repo.chart("db");
    }
    assertThat(unaffected(repo.commit().lint(SINCE))).isEqualTo(4);
  }

  @Test
  void manifestsAreComparedToo() {
    String manifest = repo.read(template("db")).replaceAll("\\{\\{.*", "plain");
    repo.write("plain/a.yaml", manifest).commit();
    assertThat(repo.write("plain/a.yaml", "# moved\n" + manifest).findings(SINCE)).isEmpty();
    assertThat(repo.edit("plain/a.yaml", "db:1", "db:2").findings(SINCE))
        .containsExactly("error immutable-change plain/a.yaml:10");
  }

  @Test
  void aChartThatStopsRenderingFailsAndOneThatRendersAgainIsReportedInFull() {
    repo.write("addons/db/templates/bad.yaml", "{{ fail \"no\" }}");
    assertThat(repo.failure(SINCE)).contains("Helm cannot render it");
    repo.commit().write("addons/db/templates/bad.yaml", "");
    Run run = repo.lint(SINCE);
    assertThat(repo.findings(run)).containsExactly(error("db", 12));
    assertThat(run.json().at("/remarks/0").asString()).contains("did not render before");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"nope", "--output=planted", "$(touch planted)", "", "main..main", "^main"})
  void aRevisionThatIsNoCommitIsAFailureAndRunsNothing(String revision) {
    assertThat(repo.failure("--since=" + revision)).startsWith("--since: ");
    assertThat(repo.root().resolve("planted")).doesNotExist();
  }

  @Test
  void aMistypedPathIsNotAnUnaffectedOne() {
    assertThat(repo.lintAt("addons/bd", SINCE).status()).isEqualTo(2);
    assertThat(repo.write("docs/a.md", "").lintAt("docs", SINCE).status()).isEqualTo(2);
  }
}

package io.kbguard.cli;

import static io.kbguard.cli.Repo.CONFIG;
import static io.kbguard.cli.Repo.error;
import static io.kbguard.cli.Repo.template;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigTest {
  private static final String RULE =
      """
      rules:
        - id: pinned-image
          for-each: spec.runtime.containers[]
          at: image
          require: item.image.contains('@sha256:')
          message: the image has no digest
      """;

  private Repo repo;

  @BeforeEach
  void writeAChartWithAnError(@TempDir Path folder) {
    repo = Repo.in(folder).brokenChart("db");
  }

  @Test
  void severitiesAndFailOnDecideTheExitStatusAndAFlagOutranksThem() {
    repo.write(CONFIG, "severities: {precondition-invalid: warning}");
    assertThat(repo.findings()).singleElement().asString().startsWith("warning");
    assertThat(repo.lintAt("addons/db").status()).isZero();
    repo.write(CONFIG, "severities: {precondition-invalid: warning}\nfail-on: warning");
    assertThat(repo.lint().status()).isEqualTo(1);
    assertThat(repo.lint("--fail-on=error").status()).isZero();
    assertThat(repo.write(CONFIG, "severities: {precondition-invalid: off}").findings()).isEmpty();
  }

  @Test
  void failOnNeverStillFailsWhatCannotBeChecked() {
    assertThat(repo.write(CONFIG, "fail-on: never").lint().status()).isZero();
    assertThat(repo.write(template("db"), "{{ fail \"no\" }}").lint().status()).isEqualTo(2);
  }

  @Test
  void eachSetOfValuesIsCheckedAndNamedAndACommonFindingIsReportedOnce() {
    repo.edit(template("db"), "ClusterReady", "{{ .Values.when | default \"ClusterReady\" }}")
        .write("ci/late.yaml", "when: Late")
        .write(
            CONFIG,
            """
            version: 1
            charts:
              addons/db/:
                values:
                  sound: {set: [when=Immediately]}
                  late: {files: [ci/late.yaml]}
            """);
    Run run = repo.lint();
    assertThat(repo.findings(run)).containsExactly(error("db", 12), error("db", 15));
    assertThat(run.json().findValues("values")).singleElement().hasToString("[\"late\"]");
  }

  @Test
  void aChartThatNeedsValuesCanGoWithoutItsDefaults() {
    repo.edit(template("db"), "Soon", "{{ required \"no when\" .Values.when }}");
    repo.write(CONFIG, "charts: {addons/db: {values: {a: {set: when=Immediately}}}}");
    assertThat(repo.failure()).contains("no when");
    assertThat(repo.edit(CONFIG, "{values", "{default-values: false, values").findings()).isEmpty();
  }

  @Test
  void aChartsTargetOutranksTheCommonOneAndAFlagOutranksBoth() {
    repo.chart("db")
        .edit(
            template("db"),
            "spec:",
            "spec:\n"
                + "  podUpdatePolicy: ReCreate\n"
                + "  systemAccounts: [{name: a, passwordGenerationPolicy: {}}]");
    assertThat(repo.write(CONFIG, "kubeblocks: v1.2.0-alpha.3").lint().out())
        .contains("unknown-field");
    repo.write(CONFIG, "kubeblocks: v1.2.0-alpha.3\ncharts: {addons/db: {kubeblocks: 1.1}}");
    assertThat(repo.findings()).isEmpty();
    assertThat(repo.lint("--kubeblocks=v1.2.0-alpha.3").out()).contains("unknown-field");
  }

  @Test
  void anExcludedChartIsLeftOutAndIsNoPassByItself() {
    assertThat(repo.chart("queue").write(CONFIG, "exclude: addons/db").findings()).isEmpty();
    assertThat(repo.lintAt("addons/db").out()).contains("the settings exclude it");
  }

  @Test
  void aCustomRuleRunsPointsAtItsFieldAndTakesWaiversAndSeverities() {
    repo.chart("db").write("policy/a.yaml", RULE).write(CONFIG, "custom-rules: policy");
    assertThat(repo.findings()).containsExactly("error pinned-image " + template("db") + ":9");
    repo.write(CONFIG, "custom-rules: policy\nseverities: {pinned-image: note}");
    assertThat(repo.lint().status()).isZero();
    repo.edit(template("db"), "db:1", "db:1 # kbguard:waive pinned-image -- built here");
    assertThat(repo.findings()).isEmpty();
    assertThat(Run.of("explain", "pinned-image", "--custom-rules", repo.path("policy")).out())
        .contains("the image has no digest");
  }

  @Test
  void aBrokenRuleFileFailsTheRunAndIsNamed() {
    Run run =
        repo.write("a.yaml", RULE.replace("item.", "itme."))
            .lint("--custom-rules", repo.path("a.yaml"));
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.json().at("/failures/0/path").asString()).endsWith("a.yaml");
    assertThat(run.out()).contains("line 5", "itme");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "fail_on: error | line 2: `fail_on` is not a key here; did you mean `fail-on`?",
        "fail-on: warnig | did you mean `warning`?",
        "severities: {join-deadlok: off} | line 2: there is no rule `join-deadlok`; did you mean"
            + " `join-deadlock`?",
        "enforced: [schmea] | there is no rule `schmea`",
        "severities: [schema] | `severities` must be a mapping",
        "charts: {addon/db: {}} | `addon/db` does not exist",
        "charts: {addons/DB: {}} | did you mean `addons/db`?",
        "charts: {addons: {}} | `addons` is not a chart",
        "charts: {addons/db: {valeus: {}}} | did you mean `values`?",
        "charts: {addons/db: {values: {a: {files: no.yaml}}}} | no such file",
        "charts: {addons/db: {values: {a: {set: when}}}} | KEY=VALUE",
        "kubeblocks: 0.9 | is not one of the KubeBlocks lines",
        "{fail-on: note, fail-on: never} | `fail-on` appears twice",
        "{version: 2, novelty: 1} | upgrade kbguard",
        "baseline: gone.json | no such file",
        "fail-on: [ | not valid YAML"
      })
  void aMistakeIsAnErrorThatNamesIt(String setting, String message) {
    assertThat(repo.write(CONFIG, "# settings\n" + setting).failure()).contains(message);
  }
}

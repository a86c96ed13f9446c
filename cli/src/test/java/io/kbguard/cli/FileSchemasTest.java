package io.kbguard.cli;

import static io.kbguard.cli.Repo.CONFIG;
import static io.kbguard.cli.Repo.template;
import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.linter.config.RuleFiles;
import io.kbguard.rules.format.FileFormat;
import io.kbguard.rules.format.FileValues;
import io.kbguard.rules.model.ReleaseLine;
import io.kbguard.rules.model.ResourceKind;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** The JSON Schemas of kbguard's own files, and the letter case of the words in them. */
class FileSchemasTest {
  private Repo repo;

  @BeforeEach
  void writeAChartWithAnError(@TempDir Path folder) {
    repo = Repo.in(folder).brokenChart("db");
  }

  private static List<String> texts(JsonNode list) {
    return list.valueStream().map(JsonNode::asString).toList();
  }

  @Test
  void theSettingsOfferEveryRuleWithItsSummary() {
    JsonNode schema = FileFormat.SETTINGS.schema();
    JsonNode rules = schema.at("/properties/severities/properties");
    List<String> ids = RuleFiles.idsWith(List.of());
    assertThat(rules.propertyNames()).containsExactlyElementsOf(ids);
    assertThat(texts(schema.at("/definitions/rule/examples")))
        .isEqualTo(Stream.concat(Stream.of("all"), ids.stream()).toList());
    for (String line : Run.of("rules").out().lines().toList()) {
      String[] idAndSummary = line.split(" +", 2);
      assertThat(rules.path(idAndSummary[0]).path("description").asString())
          .isEqualTo(idAndSummary[1]);
    }
  }

  @Test
  void theSchemasOfferEveryKindAndEveryLine() {
    assertThat(texts(FileFormat.CUSTOM_RULES.schema().at("/definitions/kind/anyOf/0/enum")))
        .isEqualTo(Stream.of(ResourceKind.values()).map(String::valueOf).toList());
    assertThat(texts(FileFormat.SETTINGS.schema().at("/definitions/target/examples")))
        .isEqualTo(Stream.of(ReleaseLine.values()).map(String::valueOf).toList());
  }

  @ParameterizedTest
  @EnumSource(FileFormat.class)
  void everyKeyIsDescribedAndEveryWordIsValidInAnyCase(FileFormat format) {
    assertThat(format.schema().findValues("properties").stream().flatMap(JsonNode::valueStream))
        .allMatch(key -> key.has("description"));
    for (JsonNode choice : format.schema().findValues("anyOf")) {
      List<String> words =
          choice
              .at("/0/enum")
              .valueStream()
              .filter(each -> !each.isNull())
              .map(JsonNode::asString)
              .toList();
      String pattern = choice.at("/1/pattern").asString();
      String spelledOut = pattern.replaceAll("\\[[A-Z]([a-z])]", "$1").replaceAll("[\\^()$]", "");
      assertThat(words.stream().map(FileValues::word)).contains(spelledOut.split("\\|"));
      assertThat(words)
          .filteredOn(word -> !word.equals("false"))
          .allMatch(
              word -> word.matches(pattern) && word.toUpperCase(Locale.ROOT).matches(pattern));
    }
  }

  @Test
  void settingsAreTakenInAnyCase() {
    repo.write(
        CONFIG,
        "fail-on: WARNING\nseverities: {Precondition-Invalid: Warning}\nenforced: [ALL, Schema]\n"
            + "kubeblocks: V1.2.0-ALPHA.3");
    assertThat(repo.findings()).singleElement().asString().startsWith("warning");
    assertThat(repo.lint().status()).isEqualTo(1);
    assertThat(repo.lint("--fail-on=NEVER", "--color=Never").status()).isZero();
    assertThat(repo.write(CONFIG, "severities: {precondition-invalid: oFF}").findings()).isEmpty();
    assertThat(repo.write(CONFIG, "severities: {schema: off, SCHEMA: note}").failure())
        .contains("`schema` appears twice");
  }

  @Test
  void customRulesWaiversAndRuleIdsAreTakenInAnyCase() {
    repo.write(
            "r.yaml",
            "rules: [{id: Never, kinds: componentdefinition, severity: NOTE, require: false,"
                + " message: m}]")
        .write(CONFIG, "enforced: []")
        .edit(
            template("db"),
            "Soon",
            "Soon # KBGuard:Waive Precondition-Invalid UNTIL 2999-01-01 -- ours");
    assertThat(repo.findings("--custom-rules", repo.path("r.yaml")))
        .containsExactly("note never " + template("db") + ":2");
    assertThat(Run.of("explain", "JOIN-Deadlock")).isEqualTo(Run.of("explain", "join-deadlock"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "# nothing yet",
        "{version: '1', kubeblocks: 1.1, severities: {schema: no, waiver: 'false'}}",
        "{version: , kubeblocks: , fail-on: , severities: , baseline: , exclude: , enforced: ,"
            + " custom-rules: , charts: }",
        "{enforced: schema, charts: {addons/db: }}",
        "charts: {addons/db: {default-values: 'true', values: {a: , b: {files: , set: a=b}}}}"
      })
  void aLooselyWrittenFileOpens(String settings) {
    assertThat(repo.write(CONFIG, settings).findings()).containsExactly(Repo.error("db", 12));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "[a] | the file must be a mapping",
        "fail-on: [error] | line 2: `fail-on` needs a single value; use one of `error`",
        "severities: {schema: loud} | `schema` cannot be `loud`; use one of `error`, `warning`,"
            + " `note`, `off`",
        "exclude: {a: b} | line 2: `exclude` must be a list",
        "exclude: [[a]] | an item of `exclude` must be a single value",
        "baseline: ' ' | `baseline` needs a value",
        "Fail-On: error | did you mean `fail-on`?",
        "version: one | `version` must be 1"
      })
  void aWrongShapeIsNamedWithItsLine(String setting, String message) {
    assertThat(repo.write(CONFIG, "# settings\n" + setting).failure()).contains(message);
  }
}

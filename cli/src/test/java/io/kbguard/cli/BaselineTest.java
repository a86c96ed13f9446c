package io.kbguard.cli;

import static io.kbguard.cli.Repo.BASELINE;
import static io.kbguard.cli.Repo.error;
import static io.kbguard.cli.Repo.template;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BaselineTest {
  private static final String WRITE = "--write-baseline";

  private Repo repo;
  private String written;

  @BeforeEach
  void acceptAnErrorInEachOfTwoCharts(@TempDir Path folder) {
    repo = Repo.in(folder).brokenChart("db").brokenChart("queue");
    assertThat(repo.lint(WRITE).status()).isZero();
    written = repo.read(BASELINE);
  }

  @Test
  void itSurvivesMovedLinesAndANewVersionByteForByte() {
    repo.edit(template("db"), "spec:", "\n\nspec:").version("db", "2.0.0-nightly.3");
    assertThat(repo.findings()).isEmpty();
    assertThat(repo.findings(repo.lintAt("addons/db"))).isEmpty();
    repo.lint(WRITE);
    assertThat(repo.read(BASELINE)).isEqualTo(written).doesNotContain(repo.path(""));
    assertThat(repo.findings("--no-baseline")).containsExactly(error("db", 14), error("queue", 12));
  }

  @Test
  void aPackagesFindingsSurviveItsNextVersion() throws IOException {
    repo.run(Map.of(), "tar", "-C", "addons", "-czf", "db-1.0.0.tgz", "db");
    repo.lint(WRITE);
    Files.delete(repo.root().resolve("db-1.0.0.tgz"));
    repo.version("db", "1.0.1").run(Map.of(), "tar", "-C", "addons", "-czf", "db-1.0.1.tgz", "db");
    assertThat(repo.findings()).isEmpty();
  }

  @Test
  void aNewErrorBlocksAndPruningDoesNotAcceptIt() {
    repo.edit(template("db"), "ClusterReady", "Soon");
    assertThat(repo.findings("--prune-baseline")).containsExactly(error("db", 15));
    assertThat(repo.read(BASELINE)).isEqualTo(written);
  }

  @Test
  void aFixedErrorAndARemovedChartLeaveStaleEntriesThatPruningRemoves() throws IOException {
    Files.move(repo.chart("db").root().resolve("addons/queue"), repo.root().resolve(".gone"));
    assertThat(repo.findings())
        .containsExactly(
            "note stale-baseline " + BASELINE + ":5", "note stale-baseline " + BASELINE + ":15");
    assertThat(repo.findings("--prune-baseline")).isEmpty();
    assertThat(repo.read(BASELINE)).doesNotContain("precondition-invalid");
  }

  @Test
  void aRunOfOneChartKeepsTheEntriesOfTheOthers() {
    assertThat(repo.findings(repo.chart("db").lintAt("addons/db", WRITE))).isEmpty();
    assertThat(repo.read(BASELINE)).contains("addons/queue").doesNotContain("addons/db");
  }

  @Test
  void anUnaffectedChartsEntriesAreNotStale() {
    repo.commit().write("addons/db/README.md", "");
    assertThat(repo.findings("--since=HEAD")).isEmpty();
  }

  @Test
  void itIsNotRewrittenWhileAChartCannotBeChecked() {
    repo.write("addons/db/templates/bad.yaml", "{{ fail \"no\" }}");
    assertThat(repo.failure(WRITE)).contains("Helm cannot render it");
    assertThat(repo.read(BASELINE)).isEqualTo(written);
  }

  @Test
  void anAcceptedWarningDoesNotCoverTheSameFindingAsAnError() {
    repo.edit(BASELINE, "\"error\"", "\"warning\"");
    assertThat(repo.findings()).contains(error("db", 12));
  }

  @ParameterizedTest
  @CsvSource({
    "'\"version\": 2', '\"version\": 3, \"new\": 1', upgrade kbguard",
    "'\"version\": 2,', '', `version` needs a value",
    "'\"findings\"', '<<<<<<< HEAD', line 3",
    "'\"rule\"', '\"rlue\"', `rlue` is not a key",
    "']', '', not valid JSON"
  })
  void aNewerOrDamagedFileIsAnErrorAndIsNotOverwritten(String from, String to, String reason) {
    String damaged = repo.edit(BASELINE, from, to).read(BASELINE);
    assertThat(repo.failure()).contains(reason);
    assertThat(repo.failure(WRITE)).contains(reason);
    assertThat(repo.read(BASELINE)).isEqualTo(damaged);
  }

  @Test
  void aNamedBaselineMustExistAndCannotBeWrittenFromPartOfTheFindings() {
    assertThat(repo.failure("--baseline", repo.path("nope.json"))).contains("no such file");
    assertThat(repo.lint(WRITE, "--since=HEAD").err()).contains("cannot be used with --since");
  }
}

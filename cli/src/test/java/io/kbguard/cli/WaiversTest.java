package io.kbguard.cli;

import static io.kbguard.cli.Repo.error;
import static io.kbguard.cli.Repo.template;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WaiversTest {
  private static final String FILE = template("db");
  private static final String LINE = "      preCondition: Soon";
  private static final String WAIVER = "precondition-invalid -- our fork has it";

  private Repo repo;

  @BeforeEach
  void writeAChartWithAnError(@TempDir Path folder) {
    repo = Repo.in(folder).brokenChart("db");
  }

  private static String warning(int line) {
    return "warning waiver " + FILE + ":" + line;
  }

  private void annotate(String waivers) {
    repo.edit(FILE, "metadata:", "metadata:\n  annotations:\n    kbguard.io/waive: " + waivers);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "# kbguard:waive %s\n%s",
        "      # kbguard:waive %s\n      # More words.\n\n%s",
        "      {{- /* kbguard:waive %s */}}\n%s",
        "%2$s  # kbguard:waive %1$s"
      })
  void aCommentWaivesItsLineAndNoOther(String layout) {
    repo.write(Repo.CONFIG, "enforced: []").edit(FILE, LINE, layout.formatted(WAIVER, LINE));
    Run run = repo.lint();
    assertThat(repo.findings(run)).isEmpty();
    assertThat(run.json().at("/notShown/waived").asInt()).isEqualTo(1);
    assertThat(repo.edit(FILE, "ClusterReady", "Later").findings()).hasSize(1);
  }

  @Test
  void aCommentIsToldThatAdmissionWillStillDeny() {
    Run run = repo.edit(FILE, LINE, LINE + " # kbguard:waive " + WAIVER).lint();
    assertThat(repo.findings(run)).containsExactly(warning(12));
    assertThat(run.out()).contains("admission will deny");
    assertThat(run.status()).isZero();
  }

  @Test
  void anAnnotationWaivesTheWholeObjectUntilItsLastDay() {
    annotate("precondition-invalid until 2999-12-31 -- our fork has it");
    assertThat(repo.edit(FILE, "ClusterReady", "Later").findings()).isEmpty();
    Run run = repo.edit(FILE, "2999", "2001").lint();
    assertThat(repo.findings(run)).containsExactly(warning(5), error("db", 14), error("db", 17));
    assertThat(run.out()).contains("expired on 2001-12-31");
  }

  @Test
  void anUnusedWaiverIsReportedOnItsOwnLineWithASuggestion() {
    annotate("|\n      " + WAIVER + "\n      missing-prot -- a typo");
    Run run =
        repo.write("addons/db/scripts/a.sh", "#!/bin/sh\n# kbguard:waive schema -- old\n:").lint();
    assertThat(repo.findings(run))
        .containsExactly("warning waiver addons/db/scripts/a.sh:2", warning(7));
    assertThat(run.out()).contains("matches no finding", "did you mean `missing-port`?");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "waive precondition-invalid",
        "waive precondition-invalid --",
        "waive precondition-invalid until tomorrow -- soon",
        "ignore precondition-invalid -- another tool's word"
      })
  void aMalformedCommentWaivesNothing(String text) {
    Run run = repo.edit(FILE, LINE, "# kbguard:" + text + "\n" + LINE).lint();
    assertThat(repo.findings(run)).containsExactly(warning(12), error("db", 13));
    assertThat(run.out()).contains("this waiver is not valid");
  }

  @Test
  void aWaiverThatOneSetOfValuesNeedsIsUsed() {
    annotate(WAIVER);
    repo.edit(FILE, "Soon", "{{ .Values.when | default \"Immediately\" }}");
    assertThat(repo.findings()).containsExactly(warning(5));
    repo.write(Repo.CONFIG, "charts: {addons/db: {values: {fork: {set: when=Soon}}}}");
    assertThat(repo.findings()).isEmpty();
  }
}

package io.kbguard.cli;

import static io.kbguard.cli.Repo.BASELINE;
import static io.kbguard.cli.Repo.template;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A finding in a script stays accepted for as long as it is the same defect. */
class FindingIdentityTest {
  private static final String SCRIPT = "addons/db/scripts/start.sh";
  private static final String OBJECTS =
      """
      apiVersion: apps.kubeblocks.io/v1
      kind: ComponentDefinition
      metadata: {name: db-1.0.0}
      spec:
        scripts: [{name: scripts, template: db, volumeName: scripts}]
        runtime:
          containers:
            - name: db
              image: db:1
              command: [sh, /scripts/start.sh]
              volumeMounts: [{name: scripts, mountPath: /scripts}]
      ---
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: db}
      data:
        start.sh: |
          {{- .Files.Get "scripts/start.sh" | nindent 4 }}
      """;

  private Repo repo;

  @BeforeEach
  void writeAScriptWithOneError(@TempDir Path folder) {
    repo =
        Repo.in(folder)
            .chart("db")
            .write(template("db"), OBJECTS)
            .write(SCRIPT, "db --name \"$KB_POD_NAME\" \\\n  --quiet\n");
  }

  private void accept(int version) throws IOException {
    if (version == 1) {
      try (InputStream in = requireNonNull(getClass().getResourceAsStream("baseline-0.1.0.json"))) {
        repo.write(BASELINE, new String(in.readAllBytes(), UTF_8));
      }
    } else {
      repo.lint("--write-baseline");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void itOutlivesANewWordingAndARenamedScript(int version) throws IOException {
    accept(version);
    assertThat(repo.findings()).isEmpty();

    repo.edit(BASELINE, "does not set here", "has dropped")
        .edit(template("db"), "start.sh", "run.sh");
    Files.move(repo.root().resolve(SCRIPT), repo.root().resolve("addons/db/scripts/run.sh"));

    assertThat(repo.findings()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void anotherDefectInItsPlaceIsNew(int version) throws IOException {
    accept(version);

    repo.edit(SCRIPT, "KB_POD_NAME", "KB_POD_FQDN");

    assertThat(repo.findings())
        .containsExactly(
            "error unprovided-variable " + SCRIPT + ":1", "note stale-baseline " + BASELINE + ":5");
  }

  @Test
  void pruningBringsAnOldFileUpToDate() throws IOException {
    accept(2);
    String current = repo.read(BASELINE);
    accept(1);

    repo.lint("--prune-baseline");

    assertThat(repo.read(BASELINE)).isEqualTo(current);
  }

  @Test
  void aWaiverAtTheEndOfAContinuedCommandCoversAllOfIt() {
    repo.edit(
        SCRIPT, "--quiet", "--quiet # kbguard:waive unprovided-variable -- the image sets it");

    assertThat(repo.findings()).isEmpty();
  }

  @Test
  void aRunOfOneChartKeepsAnEntryThatNeedsAnother() {
    String version =
        """
        apiVersion: apps.kubeblocks.io/v1
        kind: ComponentVersion
        metadata: {name: db}
        spec:
          compatibilityRules: [{compDefs: [db], releases: [one]}]
          releases: [{name: one, serviceVersion: 1.0.0, images: {db: "db:1"}}]
        """;
    repo.chart("dbproxy")
        .write("addons/db/templates/version.yaml", version)
        .lint("--write-baseline");

    assertThat(repo.findings(repo.lintAt("addons/db", "--prune-baseline"))).isEmpty();
    assertThat(repo.read(BASELINE)).contains("overbroad-pattern");

    repo.edit("addons/db/templates/version.yaml", "[db]", "[db-]")
        .lintAt("addons", "--prune-baseline");
    assertThat(repo.read(BASELINE)).doesNotContain("overbroad-pattern");
  }
}

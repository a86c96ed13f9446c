package io.kbguard.cli;

import static io.kbguard.cli.Repo.BASELINE;
import static io.kbguard.cli.Repo.template;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Clusters and requests, in charts and in manifests, against the addon that they use. */
class ClustersTest {
  private static final String IN_CHART = "clusters/db/templates/cluster.yaml";
  private static final String EXAMPLE = "examples/cluster.yaml";
  private static final String CLUSTER =
      """
      apiVersion: apps.kubeblocks.io/v1
      kind: Cluster
      metadata: {name: sample}
      spec:
        terminationPolicy: Delete
        componentSpecs:
          - name: db
            componentDef: db
            serviceVersion: 2.0.0
      """;

  private Repo repo;

  @BeforeEach
  void writeAnAddonAndItsUsers(@TempDir Path folder) {
    repo =
        Repo.in(folder)
            .chart("db")
            .edit(template("db"), "spec:", "spec:\n  serviceVersion: 2.0.0")
            .write("clusters/db/Chart.yaml", "apiVersion: v2\nname: db-cluster\nversion: 1.0.0\n")
            .write(IN_CHART, CLUSTER)
            .write(EXAMPLE, CLUSTER);
  }

  private void withdrawTheVersion() {
    repo.edit(template("db"), "2.0.0", "2.1.0");
  }

  @Test
  void bothAreCheckedWhenTheAddonIsAmongTheInputs() {
    assertThat(repo.findings()).isEmpty();

    withdrawTheVersion();

    assertThat(repo.findings())
        .containsExactly(
            "error cluster-mismatch " + IN_CHART + ":9",
            "error cluster-mismatch " + EXAMPLE + ":9");
  }

  @Test
  void withNoAddonTheyGetTheSchemaAndANote() {
    repo.edit(EXAMPLE, "Delete", "Halt");

    assertThat(repo.findings(repo.lintAt("examples")))
        .containsExactly("error schema " + EXAMPLE + ":5", "note not-checked " + EXAMPLE + ":8");
  }

  @Test
  void aGivenAddonIsUsedAndIsNotChecked() {
    withdrawTheVersion();
    repo.edit(template("db"), "Immediately", "Soon");

    Run run = repo.lintAt("examples", "--addons", repo.path("addons"));

    assertThat(repo.findings(run)).containsExactly("error cluster-mismatch " + EXAMPLE + ":9");
    assertThat(run.json().at("/targets/0/kubeblocks").asString()).isEqualTo("1.0");
  }

  @Test
  void aGivenPathMustHoldAnAddon() {
    assertThat(repo.failure("--addons", repo.path("nowhere"))).startsWith("--addons: no such file");
    assertThat(repo.lintAt("examples", "--addons", repo.path("clusters")).out())
        .contains("--addons: there is no KubeBlocks addon");
  }

  @Test
  void aChangeToTheAddonIsBlamedForTheClustersThatItBreaks() {
    repo.edit(IN_CHART, "componentDef: db", "componentDef: db\n      configs: [{name: old}]")
        .commit();
    repo.write("addons/db/README.md", "");
    assertThat(repo.findings("--since=HEAD")).isEmpty();

    withdrawTheVersion();

    assertThat(repo.findings("--since=HEAD"))
        .contains(
            "error cluster-mismatch " + IN_CHART + ":10",
            "error cluster-mismatch " + EXAMPLE + ":9");
  }

  @Test
  void aRunWithoutTheAddonKeepsTheirEntriesInTheBaseline() {
    withdrawTheVersion();
    repo.lint("--write-baseline");
    String written = repo.read(BASELINE);

    repo.lintAt("clusters/db", "--prune-baseline");
    repo.lintAt("examples", "--prune-baseline");
    assertThat(repo.read(BASELINE)).isEqualTo(written).contains("cluster-mismatch");

    repo.edit(template("db"), "2.1.0", "2.0.0").lint("--prune-baseline");
    assertThat(repo.read(BASELINE)).doesNotContain("cluster-mismatch");
  }

  @Test
  void whatIsSkippedIsCounted() {
    repo.write("examples/monitor.yaml", "apiVersion: example.invalid/v1\nkind: Cluster\n");

    assertThat(repo.lint().json().at("/skipped/0/path").asString()).endsWith("monitor.yaml");
    assertThat(Run.of("lint", "--no-cache", repo.path(".")).out())
        .contains("Skipped 1 input with nothing to check.");
  }
}

package io.kbguard.linter;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.linter.report.LintReport;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManyChartsTest {
  private static final int CHARTS = 20;

  @TempDir Path folder;

  @Test
  void chartsThatReferToEachOtherInARingFindTheirNeighbours() {
    Workspace workspace = new Workspace(folder);
    for (int i = 0; i < CHARTS; i++) {
      workspace
          .chart("c" + i)
          .file(
              "c" + i + "/templates/cmpd.yaml",
              Workspace.definition("db" + i + "-x", "Immediately"))
          .file(
              "c" + i + "/templates/sharding.yaml",
              """
              apiVersion: apps.kubeblocks.io/v1
              kind: ShardingDefinition
              metadata: {name: shards}
              spec: {template: {compDef: %s}}
              """
                  .formatted(i == 7 ? "»nothing" : "db" + (i + 1) % CHARTS + "-"));
    }

    LintReport report = workspace.lint(".");

    assertThat(report.charts()).isEqualTo(CHARTS);
    assertThat(workspace.places(report)).isEqualTo(workspace.marks());
  }
}

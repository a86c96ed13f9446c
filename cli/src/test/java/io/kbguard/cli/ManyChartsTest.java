package io.kbguard.cli;

import static io.kbguard.cli.Repo.DEFINITION;
import static io.kbguard.cli.Repo.error;
import static io.kbguard.cli.Repo.template;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A run over more charts than it keeps in memory, so that it reads some of them twice. */
class ManyChartsTest {
  private static final List<String> CHARTS = List.of("a", "b", "c", "d");

  private Repo repo;

  @BeforeEach
  void writeChartsOfTwentyMegabytes(@TempDir Path folder) {
    repo = Repo.in(folder);
    for (String chart : CHARTS) {
      repo.chart(chart).edit(template(chart), "Immediately", "immediately");
      for (int i = 0; i < 5; i++) {
        repo.write("addons/" + chart + "/dashboards/" + i + ".txt", "x".repeat(4 << 20));
      }
    }
  }

  @Test
  void everyChartIsCheckedAndMended() {
    assertThat(repo.findings()).isEqualTo(CHARTS.stream().map(each -> error(each, 12)).toList());
    assertThat(repo.findings("--fix")).isEmpty();
    assertThat(CHARTS).allMatch(chart -> repo.read(template(chart)).equals(DEFINITION));
  }
}

package io.kbguard.bench.lint;

import io.kbguard.bench.Charts;
import io.kbguard.bench.Cost;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * {@code helm template} and conftest at their quickest: dependencies are copied beforehand, Helm
 * runs on every processor, and one conftest reads all that it rendered.
 */
final class ConftestRun {
  // conftest exits with 1 when a policy fails, and says how many tests it ran unless it broke.
  private static final String PIPELINE =
      """
      set -e
      ls charts | xargs -P "$(nproc)" -I {} sh -c '"$0" template "charts/$1" >"out/$1.yaml"' "$1" {}
      "$2" test --all-namespaces --policy "$3" out >report || grep -q ' passed, ' report
      """;

  private final Path folder = Scratch.folder("peer");
  private final Path policy;

  ConftestRun(List<Path> charts, Path policy) throws IOException {
    this.policy = policy.toAbsolutePath();
    Files.createDirectory(folder.resolve("out"));
    Path copies = Files.createDirectory(folder.resolve("charts"));
    charts.forEach(chart -> Charts.withDependencies(chart, copies.resolve(chart.getFileName())));
  }

  Cost run() {
    Cost cost =
        Cost.of(
            program ->
                program
                    .with(
                        "sh",
                        "-c",
                        PIPELINE,
                        "sh",
                        Tools.find("helm"),
                        Tools.find("conftest"),
                        policy)
                    .in(folder));
    cost.result().orFail();
    return cost;
  }
}

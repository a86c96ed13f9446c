package io.kbguard.linter;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.linter.chart.ChartLoader;
import io.kbguard.linter.chart.Helm;
import io.kbguard.linter.chart.Values;
import io.kbguard.rules.schema.Schemas;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutlineCacheTest {
  @TempDir Path folder;
  private final AtomicInteger renderings = new AtomicInteger();

  private Outline outline() throws InputException {
    Helm counting =
        (chart, files, assignments) -> {
          renderings.incrementAndGet();
          return Workspace.HELM.template(chart, files, assignments);
        };
    Optional<Path> cache = Optional.of(folder.resolve("cache"));
    Setup setup =
        new Setup(
            Schemas.shipped(),
            counting,
            Values.NONE,
            Optional.empty(),
            List.of(),
            rule -> false,
            cache,
            LocalDate.EPOCH);
    Path chart = folder.resolve("db");
    return Outline.of(new Part(ChartLoader.load(chart), chart, Project.NONE, setup), cache);
  }

  @Test
  void aChartIsRenderedAgainOnlyWhenItOrItsEntryHasChanged() throws Exception {
    Workspace workspace = new Workspace(folder).addon("db", "Immediately");
    assertThat(outline()).isEqualTo(outline()).extracting(Outline::names).isEqualTo(List.of("db"));
    assertThat(renderings).hasValue(1);

    try (Stream<Path> files = Files.walk(folder.resolve("cache"))) {
      Files.writeString(files.filter(Files::isRegularFile).findFirst().orElseThrow(), "{\"na");
    }
    assertThat(outline().names()).containsExactly("db");
    assertThat(renderings).hasValue(2);

    workspace.file("db/templates/cmpd.yaml", Workspace.definition("other", "Immediately"));
    assertThat(outline().names()).containsExactly("other");
  }
}

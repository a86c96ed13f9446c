package io.kbguard.it.editor;

import static io.kbguard.it.editor.Examples.changed;
import static io.kbguard.it.editor.Examples.definitionOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.harness.Daemon;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.junit.jupiter.api.Test;

/** {@code lint --watch}, on a repository of two charts and a library. */
class WatchIT {
  private final Path root = Scratch.folder("repository");
  private Daemon watch;

  /** Makes a change, and returns what is printed up to the next line of status. */
  private String after(Path file, String text) throws IOException {
    int seen = watch.log().length();
    // One step, or a run could come between the emptying of the file and its new text.
    Files.createDirectories(file.getParent());
    Files.move(Scratch.write(root.resolve(".draft"), text), file, StandardCopyOption.ATOMIC_MOVE);
    watch.awaitUntil(() -> watch.log().substring(seen).matches("(?s).*(ends it|the same)\\.\n"));
    return watch.log().substring(seen);
  }

  @Test
  void onlyTheChartsThatAChangeAffectsAreCheckedAgain() throws IOException {
    Program.of("git", "init", "--quiet", root).run().orFail();
    Path addons = Files.createDirectory(root.resolve("addons"));
    Path first = Examples.copy("fixed", addons.resolve("first"));
    Path second = Examples.copy("fixed", addons.resolve("second"));
    Scratch.write(
        second.resolve("values.yaml"),
        changed(second.resolve("values.yaml"), "name: zookeeper", "name: other"));
    Scratch.write(
        root.resolve("lib/Chart.yaml"),
        "{apiVersion: v2, name: lib, version: 1.0.0, type: library}");
    Scratch.write(
        second.resolve("Chart.yaml"),
        Scratch.read(second.resolve("Chart.yaml"))
            + "dependencies: [{name: lib, version: 1.0.0, repository: 'file://../../lib'}]\n");
    Path report = addons.resolve("report.sarif");
    try (Daemon started =
        Program.of(Tools.KBGUARD, "lint", "addons", "--watch", "--report", "sarif=" + report)
            .in(root)
            .start(Scratch.folder("log").resolve("watch.log"))) {
      watch = started;
      watch.awaitUntil(() -> watch.log().contains("ends it.\n"));
      assertThat(watch.log()).contains("no findings", "Checked addons/first, addons/second. ");

      String broken = changed(definitionOf(first), "serviceKind", "colour");
      assertThat(after(definitionOf(first), broken))
          .contains("error[unknown-field]", "Checked addons/first. ");
      assertThat(report).content().contains("unknown-field");

      assertThat(after(root.resolve("lib/_notes.txt"), "new"))
          .endsWith("Checked addons/second. The report is the same.\n");
      assertThat(after(definitionOf(second), "{{ if }}"))
          .contains("Helm cannot render it", "Checked addons/second. ");
      assertThat(
              after(
                  root.resolve(".kbguard.yaml"),
                  "exclude: [addons/second]\nseverities: {unknown-field: off}\n"))
          .contains("no findings")
          .doesNotContain("Checked addons/");
      assertThat(after(root.resolve(".kbguard.yaml"), "nonsense: 1\n")).contains("nonsense");
      assertThat(after(root.resolve(".kbguard.yaml"), "{}\n")).contains("error[unknown-field]");
    }
  }
}

package io.kbguard.it.editor;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.nio.file.Path;

/** Copies of the example charts, which a test may edit. */
final class Examples {
  static final String ENDLESS = "{{ range until 99999 }}{{ range until 99999 }}{{ end }}{{ end }}";

  private Examples() {}

  static Path copy(String example) {
    return copy(example, Scratch.folder("my charts").resolve(example));
  }

  static Path copy(String example, Path target) {
    Program.of("cp", "-R", Tools.ROOT.resolve("examples").resolve(example), target).run().orFail();
    return target;
  }

  static Path definitionOf(Path chart) {
    return chart.resolve("templates/cmpd.yaml");
  }

  /** Returns a file's text with one change, which must apply. */
  static String changed(Path file, String from, String to) {
    assertThat(Scratch.read(file)).contains(from);
    return Scratch.read(file).replace(from, to);
  }

  /** Returns the number of the first line that holds a fragment, counted from 0. */
  static int lineOf(String text, String fragment) {
    return (int) text.lines().takeWhile(line -> !line.contains(fragment)).count();
  }
}

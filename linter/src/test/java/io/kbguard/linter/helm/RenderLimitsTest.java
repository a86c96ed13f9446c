package io.kbguard.linter.helm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kbguard.linter.InputException;
import io.kbguard.linter.chart.Chart;
import io.kbguard.linter.chart.ChartLoader;
import io.kbguard.linter.files.FileBoundary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RenderLimitsTest {
  private static final RenderLimits PATIENT = new RenderLimits(Duration.ofMinutes(2), 300, 1);
  private static final RenderLimits HASTY = new RenderLimits(Duration.ofSeconds(1), 4096, 1);

  @TempDir Path folder;

  private String render(String template, RenderLimits limits) throws IOException, InputException {
    Files.writeString(folder.resolve("Chart.yaml"), "{apiVersion: v2, name: a, version: 1.0.0}");
    Files.writeString(
        Files.createDirectories(folder.resolve("templates")).resolve("a.yaml"), template);
    return new EmbeddedHelm(limits)
        .render(ChartLoader.load(folder, FileBoundary.within(folder)), HelmValues.NONE);
  }

  private void assertRefused(String template, RenderLimits limits, String cause) throws Exception {
    assertThatThrownBy(() -> render(template, limits))
        .isInstanceOf(InputException.class)
        .hasMessageContaining(cause)
        .satisfies(refusal -> assertThat(refusal.getMessage()).hasSizeLessThan(2100));
    assertThat(render("a: {{ add 1 2 }}", PATIENT)).as("the next chart").contains("a: 3");
  }

  @Test
  void aLoopWithoutEndIsStopped() throws Exception {
    assertRefused(
        "{{ $l := until 9999 }}{{ range $l }}{{ range $l }}{{ range $l }}{{ end }}{{ end }}{{ end"
            + " }}",
        HASTY,
        "it takes more than 1 s");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          {{ until 2000000000 | len }}                             ; more than 300 MiB of memory
          {{ repeat 100000000000000 "x" }}                         ; more than 300 MiB of memory
          {{ $d := dict }}{{ $_ := set $d "d" $d }}{{ $d }}        ; more than 300 MiB of memory
          a: {{ repeat 2000000 "x" }}                              ; renders to more than 1 MiB
          {{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }} ; nested reference
          """)
  void aTemplateThatGrowsWithoutBoundIsStopped(String template, String cause) throws Exception {
    assertRefused(template, PATIENT, cause);
  }

  @Test
  void threadsThatShareTheEmbeddedHelmGetTheirOwnAnswers() throws Exception {
    render("n: {{ .Values.n }}.", PATIENT);
    Chart chart = ChartLoader.load(folder, FileBoundary.within(folder));
    List<Callable<String>> renderings = new ArrayList<>();
    for (int n = 0; n < 8; n++) {
      HelmValues values = new HelmValues(List.of(), List.of("n=" + n));
      renderings.add(() -> new EmbeddedHelm().render(chart, values));
    }

    List<Future<String>> outputs = ForkJoinPool.commonPool().invokeAll(renderings);

    for (int n = 0; n < outputs.size(); n++) {
      assertThat(outputs.get(n).get()).contains("n: " + n + ".");
    }
  }

  @Test
  void theUsersHelmIsStoppedWithWhatItHasStarted() {
    assertThatThrownBy(() -> runAsHelm("sleep 600; true", HASTY))
        .hasMessageContaining("it takes more than 1 s");
  }

  @Test
  void theUsersHelmMayNotPrintWithoutEnd() {
    assertThatThrownBy(() -> runAsHelm("yes", PATIENT)).hasMessage("it renders to more than 1 MiB");
  }

  private void runAsHelm(String script, RenderLimits limits) throws IOException, InputException {
    Path program = Files.writeString(folder.resolve("helm"), "#!/bin/sh\n" + script + "\n");
    assertThat(program.toFile().setExecutable(true)).isTrue();
    new InstalledHelm(program.toString()).template(folder, List.of(), List.of(), limits);
  }
}

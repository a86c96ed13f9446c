package io.kbguard.linter.helm;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kbguard.linter.InputException;
import io.kbguard.linter.chart.Chart;
import io.kbguard.linter.files.TemporaryFolder;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The user's own {@code helm} program. */
public record InstalledHelm(String program) implements Helm {
  @Override
  public String render(Chart chart, HelmValues values) throws InputException {
    return ChartCopy.render(
        chart,
        values,
        ChartCopy.FileRewrite.NONE,
        (copy, valueFiles) ->
            template(copy, valueFiles, values.assignments(), RenderLimits.DEFAULT));
  }

  String template(Path chart, List<Path> valueFiles, List<String> assignments, RenderLimits limits)
      throws IOException, InputException {
    List<String> command =
        new ArrayList<>(
            List.of(program, "template", RELEASE, chart.toString(), "--namespace", NAMESPACE));
    valueFiles.forEach(file -> command.add("--values=" + file));
    assignments.forEach(assignment -> command.add("--set=" + assignment));
    try (TemporaryFolder temporary = new TemporaryFolder()) {
      Path errors = temporary.path().resolve("stderr");
      Process helm = start(new ProcessBuilder(command).redirectError(errors.toFile()));
      helm.getOutputStream().close();
      byte[] output;
      try (Watchdog unused = Watchdog.over(helm, limits);
          InputStream in = helm.getInputStream()) {
        output = in.readNBytes(limits.outputBytes() + 1);
        if (output.length > limits.outputBytes()) {
          Watchdog.kill(helm);
          throw limits.tooMuchOutput();
        }
        helm.onExit().join();
      }
      if (helm.exitValue() != 0) {
        throw complaint(errors, limits);
      }
      return new String(output, UTF_8);
    }
  }

  private static InputException complaint(Path errors, RenderLimits limits) throws IOException {
    try (InputStream in = Files.newInputStream(errors)) {
      String text = new String(in.readNBytes(limits.outputBytes()), UTF_8);
      // Go prints a page of stacks when it gives up.
      return text.lines().anyMatch(line -> line.startsWith("fatal error: "))
          ? limits.tooMuchMemory()
          : new InputException(text);
    }
  }

  private static Process start(ProcessBuilder builder) throws InputException {
    try {
      return builder.start();
    } catch (IOException e) {
      throw new InputException(String.valueOf(e.getMessage()));
    }
  }
}

package io.kbguard.linter.chart;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kbguard.linter.InputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The user's own {@code helm} program. */
public record InstalledHelm(String program) implements Helm {
  @Override
  public String template(Path chart, List<Path> valueFiles, List<String> assignments)
      throws IOException, InputException {
    List<String> command =
        new ArrayList<>(
            List.of(program, "template", RELEASE, chart.toString(), "--namespace", NAMESPACE));
    valueFiles.forEach(file -> command.add("--values=" + file));
    assignments.forEach(assignment -> command.add("--set=" + assignment));
    try (Scratch scratch = new Scratch()) {
      Path errors = scratch.path().resolve("stderr");
      Process helm = start(new ProcessBuilder(command).redirectError(errors.toFile()));
      helm.getOutputStream().close();
      String output = new String(helm.getInputStream().readAllBytes(), UTF_8);
      if (helm.onExit().join().exitValue() != 0) {
        throw new InputException(new String(Files.readAllBytes(errors), UTF_8));
      }
      return output;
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

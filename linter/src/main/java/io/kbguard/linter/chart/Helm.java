package io.kbguard.linter.chart;

import io.kbguard.linter.InputException;
import java.io.IOException;
import java.nio.file.Path;

/** Renders charts, offline. */
public interface Helm {
  /** The release name that charts are rendered with. */
  String RELEASE = "release-name";

  /** The namespace that charts are rendered for. */
  String NAMESPACE = "default";

  /** Returns the output of {@code helm template} for a folder that has all its dependencies. */
  String template(Path chart, Values values) throws IOException, InputException;

  /** Renders a scratch copy of a chart, so that nothing is written beside the user's files. */
  default String render(Chart chart, Values values) throws InputException {
    try (Scratch scratch = new Scratch()) {
      chart.writeTo(scratch.path());
      try {
        return template(scratch.path(), values);
      } catch (InputException e) {
        String reason =
            String.valueOf(e.getMessage()).replace(scratch.path().toString(), chart.location());
        throw new InputException(
            "Helm cannot render it: "
                + reason
                    .replaceFirst("^Error: ", "")
                    .replaceFirst("\\s*Use --debug flag.*", "")
                    .strip());
      }
    } catch (IOException e) {
      throw InputException.of(e);
    }
  }
}

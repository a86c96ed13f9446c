package io.kbguard.linter.chart;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.kbguard.linter.InputException;
import io.kbguard.linter.source.SourceFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A chart and its values in a scratch folder, which is all that Helm gets to read. */
final class ChartCopy implements AutoCloseable {
  private static final int HALF_A_REASON = 1000;
  private static final Pattern SPELLS_NUL =
      Pattern.compile(
          "b64dec|b32dec|decryptAES|!!binary|%[-+#0-9.]{0,8}c|\\\\(0(00|[^0-9])|x00|u0000|U00000000)");

  private final Chart chart;
  private final Values values;
  private final Map<String, byte[]> files;
  private final Scratch scratch;

  ChartCopy(Chart chart, Values values) throws IOException {
    this.chart = chart;
    this.values = values;
    files = chart.forHelm();
    scratch = new Scratch();
  }

  Map<String, byte[]> files() {
    return files;
  }

  /** Whether a template or a value has the means to make a NUL, which would cut Helm's output. */
  boolean mayRenderNul() {
    Stream<String> rendered =
        files.entrySet().stream()
            .map(file -> Map.entry(file.getKey(), new String(file.getValue(), ISO_8859_1)))
            .filter(file -> file.getKey().endsWith(".yaml") || file.getValue().contains("{{"))
            .map(Map.Entry::getValue);
    return Stream.concat(rendered, values.files().stream().map(SourceFile::text))
        .anyMatch(text -> SPELLS_NUL.matcher(text).find());
  }

  Path asFolder() throws IOException {
    Path folder = scratch.path().resolve("chart");
    for (Map.Entry<String, byte[]> file : files.entrySet()) {
      Path path = folder.resolve(file.getKey());
      Files.createDirectories(path.resolveSibling(""));
      Files.write(path, file.getValue());
    }
    return folder;
  }

  Path write(Parcel parcel) throws IOException {
    return parcel.writeTo(scratch.path().resolve("chart.tgz"));
  }

  /** Renders what has been written. A complaint names the user's files, and not the copies. */
  String renderWith(Helm helm, Path copy) throws IOException, InputException {
    List<Path> paths = new ArrayList<>();
    for (SourceFile file : values.files()) {
      paths.add(Files.writeString(scratch.path().resolve(paths.size() + ".yaml"), file.text()));
    }
    try {
      return helm.template(copy, paths, values.assignments());
    } catch (InputException e) {
      String reason = String.valueOf(e.getMessage()).replace(copy.toString(), chart.location());
      for (int i = 0; i < paths.size(); i++) {
        reason = reason.replace(paths.get(i).toString(), values.files().get(i).path());
      }
      throw new InputException(
          "Helm cannot render it: "
              + shortened(reason)
                  .replaceFirst("^Error: ", "")
                  .replaceFirst("Use --debug flag.*", "")
                  .strip());
    }
  }

  /** Helm names every step of a recursion, and a template can fail with any text. */
  private static String shortened(String reason) {
    return reason.length() <= 2 * HALF_A_REASON
        ? reason
        : reason.substring(0, HALF_A_REASON)
            + " [...] "
            + reason.substring(reason.length() - HALF_A_REASON);
  }

  @Override
  public void close() {
    scratch.close();
  }
}

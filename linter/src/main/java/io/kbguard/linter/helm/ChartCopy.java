package io.kbguard.linter.helm;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kbguard.linter.InputException;
import io.kbguard.linter.chart.Chart;
import io.kbguard.linter.files.TemporaryFolder;
import io.kbguard.linter.source.SourceFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;

/**
 * A chart and its values in a temporary folder, which is all that Helm gets to read. Nothing is
 * written beside the user's files.
 */
final class ChartCopy {
  /** Runs {@code helm template} on the copy. */
  interface TemplateRun {
    String template(Path chart, List<Path> valueFiles) throws IOException, InputException;
  }

  /** Changes a file on its way into the copy. */
  interface FileRewrite {
    FileRewrite NONE = (path, content) -> content;

    /** {@code path} is the file's path within its own chart, or empty for a values file. */
    byte[] apply(String path, byte[] content);
  }

  private static final int HALF_A_REASON = 1000;
  private static final Set<String> REFERENCES =
      Set.of("$ref", "$dynamicRef", "$recursiveRef", "$schema");
  private static final Pattern LOCAL_REFERENCE =
      Pattern.compile(
          "#.*|https?://json-schema\\.org/(draft-0[467]/|draft/20(19-09|20-12)/)?schema#?");

  private ChartCopy() {}

  /** Renders a copy. A complaint names the user's files, and not the copies. */
  static String render(Chart chart, HelmValues values, FileRewrite rewrite, TemplateRun helm)
      throws InputException {
    try (TemporaryFolder temporary = new TemporaryFolder()) {
      Path copy = temporary.path().resolve("chart");
      write(chart, copy, rewrite);
      List<Path> valueFiles = new ArrayList<>();
      for (SourceFile file : values.files()) {
        Path path = temporary.path().resolve(valueFiles.size() + ".yaml");
        valueFiles.add(Files.write(path, rewrite.apply("", file.text().getBytes(UTF_8))));
      }
      try {
        return helm.template(copy, valueFiles);
      } catch (InputException e) {
        String reason = String.valueOf(e.getMessage()).replace(copy.toString(), chart.location());
        for (int i = 0; i < valueFiles.size(); i++) {
          reason = reason.replace(valueFiles.get(i).toString(), values.files().get(i).path());
        }
        throw new InputException("Helm cannot render it: " + shortened(reason));
      }
    } catch (IOException e) {
      throw InputException.of(e);
    }
  }

  /** Puts the dependencies where Helm looks for them. */
  private static void write(Chart chart, Path folder, FileRewrite rewrite) throws IOException {
    for (Map.Entry<String, byte[]> file : chart.files().entrySet()) {
      if (!file.getKey().equals("values.schema.json") || isSelfContained(file.getValue())) {
        Path path = folder.resolve(file.getKey());
        Files.createDirectories(path.resolveSibling(""));
        Files.write(path, rewrite.apply(file.getKey(), file.getValue()));
      }
    }
    for (Map.Entry<String, Chart> dependency : chart.dependencies().entrySet()) {
      write(dependency.getValue(), folder.resolve("charts/" + dependency.getKey()), rewrite);
    }
  }

  /** Helm would follow a schema's references to any file or host. No template needs the schema. */
  private static boolean isSelfContained(byte[] schema) throws IOException {
    try (JsonParser json = new JsonFactory().createParser(ObjectReadContext.empty(), schema)) {
      boolean local = true;
      for (JsonToken token = json.nextToken(); token != null; token = json.nextToken()) {
        if (token == JsonToken.VALUE_STRING
            && REFERENCES.contains(String.valueOf(json.currentName()))) {
          local &= LOCAL_REFERENCE.matcher(json.getString()).matches();
        }
      }
      return local;
    } catch (JacksonException e) {
      throw new IOException("values.schema.json is not JSON: " + e.getOriginalMessage(), e);
    }
  }

  /** Helm names every step of a recursion, and a template can fail with any text. */
  private static String shortened(String reason) {
    return StringUtils.abbreviateMiddle(reason, " [...] ", 2 * HALF_A_REASON)
        .replaceFirst("^Error: ", "")
        .replaceFirst("Use --debug flag.*", "")
        .strip();
  }
}

package io.kbguard.linter.render;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * One document of Helm's output.
 *
 * @param path that of the template which made it, below the chart's folder
 */
record RenderedTemplate(String path, String text) {
  private static final Pattern HEADER =
      Pattern.compile("# Source: (?<=(?<![^\\n])---\\r?\\n# Source: )[^/\\n]*/(.*)\\r?\\n");

  /** Cuts the output of {@code helm template} at the comments that name the templates. */
  static List<RenderedTemplate> in(String output) {
    List<MatchResult> headers = HEADER.matcher(output).results().toList();
    List<RenderedTemplate> all = new ArrayList<>();
    for (int i = 0; i < headers.size(); i++) {
      int end =
          i + 1 < headers.size()
              ? output.lastIndexOf("---", headers.get(i + 1).start())
              : output.length();
      all.add(
          new RenderedTemplate(
              headers.get(i).group(1), output.substring(headers.get(i).end(), end)));
    }
    return all;
  }
}

package io.kbguard.linter.helm;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.kbguard.linter.InputException;
import io.kbguard.linter.chart.Chart;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Helm's Go library, in the helper processes of {@link HelmProcesses}. */
public final class EmbeddedHelm implements Helm {
  private final RenderLimits limits;

  public EmbeddedHelm() {
    this(RenderLimits.DEFAULT);
  }

  EmbeddedHelm(RenderLimits limits) {
    this.limits = limits;
  }

  @Override
  public String render(Chart chart, HelmValues values) throws InputException {
    List<String> assignments = values.assignments().stream().map(HookAnnotations::hide).toList();
    String output =
        ChartCopy.render(
            chart,
            values,
            EmbeddedHelm::rewrite,
            (copy, valueFiles) -> template(copy, valueFiles, assignments));
    return HookAnnotations.restore(output);
  }

  /** Makes up for what the library does otherwise than {@code helm template}. No line moves. */
  private static byte[] rewrite(String path, byte[] content) {
    // This encoding gives every byte back as it was.
    String text = HookAnnotations.hide(new String(content, ISO_8859_1));
    return (path.startsWith("templates/") ? LookupCalls.replaced(text) : text).getBytes(ISO_8859_1);
  }

  private String template(Path chart, List<Path> valueFiles, List<String> assignments)
      throws InputException {
    HelmProtocol.TemplateRequest request =
        new HelmProtocol.TemplateRequest(
            chart.toAbsolutePath().toString(),
            valueFiles.stream().map(file -> file.toAbsolutePath().toString()).toList(),
            asOneEntry(assignments),
            limits.outputBytes());
    try {
      return HelmProcesses.template(request, limits);
    } catch (InputException e) {
      String reason = String.valueOf(e.getMessage());
      throw new InputException(
          reason.contains(HelmProcess.NO_CLUSTER)
              ? "the embedded Helm cannot run `lookup` inside `tpl`; use --helm PATH"
              : HookAnnotations.restore(reason));
    }
  }

  /**
   * The library takes a map, in no order, and joins each key to its escaped value for Helm's
   * parser. To keep Helm's own syntax and order, all but the very last value travel as a single
   * key.
   */
  private static Map<String, String> asOneEntry(List<String> assignments) throws InputException {
    if (assignments.isEmpty()) {
      return Map.of();
    }
    String all = String.join(",", assignments);
    Matcher last =
        Pattern.compile("(?s)(.*?(?:^|,)(?:[^=,\\\\]|\\\\.)+)=(\\{[^{}]*}|(?:[^,\\\\]|\\\\.)*),?")
            .matcher(all);
    if (!last.matches()) {
      throw new InputException("--set takes KEY=VALUE, with a comma in a value written as \\,");
    }
    String key = last.group(1);
    String value = last.group(2);
    if (value.startsWith("{") && value.endsWith("}")) {
      // A list cannot be the last value, so its last item is set once more.
      String[] items = value.substring(1, value.length() - 1).split("(?<!\\\\),", -1);
      String name = key.replaceFirst("(?s)^.*(?<!\\\\),", "");
      key = key + "=" + value + "," + name + "[" + (items.length - 1) + "]";
      value = items[items.length - 1];
    }
    return Map.of(key, value.replaceAll("\\\\(.)", "$1"));
  }
}

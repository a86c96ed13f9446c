package io.kbguard.linter.chart;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.marcnuri.helm.jni.HelmLib;
import com.marcnuri.helm.jni.Result;
import com.marcnuri.helm.jni.TemplateOptions;
import io.kbguard.linter.InputException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Helm's Go library, in this process. */
public final class EmbeddedHelm implements Helm {
  // The library's own default is v1.20, which a chart's kubeVersion often excludes.
  private static final String KUBERNETES = "v1.34.0";
  private static final Pattern LAST_ASSIGNMENT =
      Pattern.compile("(?s)(.*?(?:^|,)(?:[^=,\\\\]|\\\\.)++)=(\\{[^{}]*+}|(?:[^,\\\\]|\\\\.)*+),?");

  private final Optional<Path> cache;

  /** {@code cache} is the folder that keeps the unpacked library between runs. */
  public EmbeddedHelm(Optional<Path> cache) {
    this.cache = cache;
  }

  @Override
  public String template(Path chart, List<Path> valueFiles, List<String> assignments)
      throws InputException {
    // The library swaps the process's standard streams for each call, so calls must not overlap.
    synchronized (EmbeddedHelm.class) {
      HelmLib helm = NativeHelm.load(cache);
      SignalHandlers handlers = SignalHandlers.save();
      Result result =
          helm.Template(
              new TemplateOptions(
                  RELEASE,
                  null,
                  chart.toString(),
                  NAMESPACE,
                  KUBERNETES,
                  0,
                  0,
                  encode(assignments),
                  "",
                  valueFiles.stream().map(Path::toString).collect(Collectors.joining(",")),
                  null,
                  null,
                  null,
                  0,
                  0,
                  null,
                  0,
                  null));
      handlers.restore();
      helm.Free(result);
      if (result.err != null && !result.err.isBlank()) {
        throw new InputException(result.err);
      }
      return Objects.requireNonNullElse(result.out, "");
    }
  }

  /**
   * The library takes a map, in no order, and joins each key to its escaped value for Helm's
   * parser. To keep Helm's own syntax and order, all but the very last value travel as a single
   * key.
   */
  static String encode(List<String> assignments) throws InputException {
    if (assignments.isEmpty()) {
      return "";
    }
    String all = String.join(",", assignments);
    Matcher last = LAST_ASSIGNMENT.matcher(all);
    if (!last.matches()) {
      throw new InputException("--set takes KEY=VALUE, with a comma in a value written as \\,");
    }
    String key = last.group(1);
    String value = last.group(2);
    if (value.startsWith("{") && value.endsWith("}")) {
      // A list cannot be the last value, so its last item is set once more.
      String[] items = value.substring(1, value.length() - 1).split("(?<!\\\\),", -1);
      String name = key.replaceFirst("(?s).*(?<!\\\\),", "");
      key = key + "=" + value + "," + name + "[" + (items.length - 1) + "]";
      value = items[items.length - 1];
    }
    return URLEncoder.encode(key, UTF_8)
        + "="
        + URLEncoder.encode(value.replaceAll("\\\\(.)", "$1"), UTF_8);
  }
}

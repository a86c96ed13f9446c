package io.kbguard.linter.chart;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import io.kbguard.linter.InputException;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Helm's Go library, in one helper process that all threads share. */
public final class EmbeddedHelm implements Helm {
  private static final Object TURN = new Object();
  private static volatile @Nullable HelmProcess process;

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(EmbeddedHelm::stop));
  }

  private final Optional<Path> cache;
  private final RenderLimits limits;

  /** {@code cache} is the folder that keeps the unpacked library between runs. */
  public EmbeddedHelm(Optional<Path> cache) {
    this(cache, RenderLimits.DEFAULT);
  }

  EmbeddedHelm(Optional<Path> cache, RenderLimits limits) {
    this.cache = cache;
    this.limits = limits;
  }

  /** Lets the library load while the caller does other work. */
  public void start() {
    Thread starter =
        new Thread(
            () -> {
              try {
                running();
              } catch (IOException | InputException e) {
                // The first chart meets the same failure, and reports it.
              }
            });
    starter.setDaemon(true);
    starter.start();
  }

  private HelmProcess running() throws IOException, InputException {
    synchronized (TURN) {
      HelmProcess current = process;
      if (current == null || !current.isAlive()) {
        current = new HelmProcess(cache);
        process = current;
      }
      return current;
    }
  }

  private static void stop() {
    HelmProcess current = process;
    if (current != null) {
      current.stop();
    }
  }

  @Override
  public String render(Chart chart, Values values) throws InputException {
    return render(chart, values, Rendered::joined, output -> output);
  }

  /** Returns the same as {@link #render}, cut into documents. */
  public List<Rendered> documents(Chart chart, Values values) throws InputException {
    return render(chart, values, documents -> documents, Rendered::in);
  }

  private <T> T render(
      Chart chart,
      Values values,
      Function<List<Rendered>, T> ofDocuments,
      Function<String, T> ofText)
      throws InputException {
    try (ChartCopy copy = new ChartCopy(chart, values)) {
      Optional<Parcel> parcel = Parcel.of(copy.files());
      if (parcel.isEmpty()) {
        return ofText.apply(copy.renderWith(this, copy.asFolder()));
      }
      Optional<List<Rendered>> quick = renderUnsorted(copy, parcel.get());
      return quick.isPresent()
          ? ofDocuments.apply(quick.get())
          : ofText.apply(copy.renderWith(this, copy.write(parcel.get())));
    } catch (IOException e) {
      throw InputException.of(e);
    }
  }

  /** Takes the short cut of {@link RawOutput}, and returns nothing if that does not work out. */
  Optional<List<Rendered>> renderUnsorted(ChartCopy copy, Parcel parcel)
      throws IOException, InputException {
    if (!parcel.isAllText() || copy.mayRenderNul() || parcel.paths().contains(RawOutput.STOPPER)) {
      return Optional.empty();
    }
    Path stopped = copy.write(parcel.with(RawOutput.STOPPER, RawOutput.NOT_YAML));
    String complaint =
        copy.renderWith((path, files, set) -> call(path, files, set, true).text(), stopped);
    return RawOutput.sorted(complaint, parcel.paths());
  }

  @Override
  public String template(Path chart, List<Path> valueFiles, List<String> assignments)
      throws InputException {
    HelmProcess.Answer answer = call(chart, valueFiles, assignments, false);
    if (answer.failed()) {
      throw new InputException(
          answer.text().contains(HelmProcess.NO_CLUSTER)
              ? "the embedded Helm cannot run `lookup` inside `tpl`; use --helm PATH"
              : answer.text());
    }
    return answer.text();
  }

  private HelmProcess.Answer call(
      Path chart, List<Path> valueFiles, List<String> assignments, boolean debug)
      throws InputException {
    String values = encode(assignments);
    String files =
        valueFiles.stream()
            .map(file -> file.toAbsolutePath().toString())
            .collect(Collectors.joining(","));
    // The library swaps the standard streams for each call, so calls must not overlap.
    synchronized (TURN) {
      try {
        return running().template(chart.toAbsolutePath().toString(), values, files, debug, limits);
      } catch (IOException e) {
        throw new InputException(
            "the embedded Helm does not start (" + e.getMessage() + "); use --helm PATH");
      }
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
    return URLEncoder.encode(key, UTF_8)
        + "="
        + URLEncoder.encode(value.replaceAll("\\\\(.)", "$1"), UTF_8);
  }
}

package io.kbguard.linter.chart;

import java.nio.file.Path;
import java.util.List;

/**
 * What overrides a chart's own values, as Helm takes it.
 *
 * @param assignments the arguments of {@code --set}
 */
public record Values(List<Path> files, List<String> assignments) {
  public static final Values NONE = new Values(List.of(), List.of());
}

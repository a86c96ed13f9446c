package io.kbguard.linter.chart;

import io.kbguard.linter.source.SourceFile;
import java.util.List;

/**
 * What overrides a chart's own values, as Helm takes it.
 *
 * @param files read beforehand, since a pipe can be read only once and there may be many charts
 * @param assignments the arguments of {@code --set}
 */
public record Values(List<SourceFile> files, List<String> assignments) {
  public static final Values NONE = new Values(List.of(), List.of());
}

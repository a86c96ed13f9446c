package io.kbguard.linter.helm;

import io.kbguard.linter.source.SourceFile;
import java.util.List;

/**
 * What overrides a chart's own values, as Helm takes it.
 *
 * @param files read beforehand, since a pipe can be read only once and there may be many charts
 * @param assignments the arguments of {@code --set}
 */
public record HelmValues(List<SourceFile> files, List<String> assignments) {
  public static final HelmValues NONE = new HelmValues(List.of(), List.of());
}

package io.kbguard.linter.config;

import io.kbguard.linter.helm.HelmValues;
import io.kbguard.linter.source.SourceFile;
import java.util.List;
import java.util.stream.Stream;

/**
 * One configuration in which a chart is checked.
 *
 * @param name empty for the chart's own values
 */
public record ValueSet(String name, HelmValues values) {
  public static final ValueSet DEFAULT = new ValueSet("", HelmValues.NONE);

  /** Returns this set with other values on top. */
  public ValueSet and(HelmValues more) {
    return new ValueSet(
        name,
        new HelmValues(
            Stream.concat(values.files().stream(), more.files().stream()).toList(),
            Stream.concat(values.assignments().stream(), more.assignments().stream()).toList()));
  }

  /** Returns all that the set says, without the names of its files. */
  public List<String> content() {
    return Stream.of(
            Stream.of(name),
            values.files().stream().map(SourceFile::text),
            values.assignments().stream())
        .flatMap(part -> part)
        .toList();
  }
}

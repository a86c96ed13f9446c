package io.kbguard.linter.helm;

import io.kbguard.linter.InputException;
import io.kbguard.linter.chart.Chart;

/** Renders charts, offline. Several threads may call it at once. */
public interface Helm {
  /** The release name that charts are rendered with. */
  String RELEASE = "release-name";

  /** The namespace that charts are rendered for. */
  String NAMESPACE = "default";

  /** Returns what {@code helm template} prints for a chart, its hooks included. */
  String render(Chart chart, HelmValues values) throws InputException;
}

package io.kbguard.linter.render;

import io.kbguard.linter.InputException;
import io.kbguard.linter.chart.Chart;
import io.kbguard.linter.config.ValueSet;
import io.kbguard.linter.helm.Helm;
import io.kbguard.linter.load.AddonSource;
import io.kbguard.linter.report.LintReport;
import io.kbguard.linter.source.SourceFile;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/**
 * Makes objects of addons. Each is rendered when it is first asked for, so one whose results are
 * cached needs no Helm. Several threads may render at once, each an addon of its own.
 */
public final class Renderer {
  private final Helm helm;
  private final Renderings renderings;

  public Renderer(Helm helm, Renderings renderings) {
    this.helm = helm;
    this.renderings = renderings;
  }

  public RenderedAddon render(AddonSource addon) {
    return renderings
        .of(addon)
        .orElseGet(
            () -> {
              RenderedAddon result = renderNow(addon);
              // The failure of an interrupted rendering says nothing about the chart.
              if (!Thread.currentThread().isInterrupted()) {
                renderings.keep(addon, result);
              }
              return result;
            });
  }

  private RenderedAddon renderNow(AddonSource addon) {
    try {
      return addon.isChart()
          ? renderChart(addon, addon.chart())
          : assemble(
              addon,
              ManifestSet.ofManifests(addon.manifests()),
              List.of(),
              addon.manifests().keySet());
    } catch (InputException e) {
      return assemble(addon, List.of(), List.of(failure(addon, ValueSet.DEFAULT, e)), List.of());
    } catch (RuntimeException | StackOverflowError e) {
      return assemble(
          addon, List.of(), List.of(LintReport.Failure.internal(addon.path(), e)), List.of());
    }
  }

  private RenderedAddon renderChart(AddonSource addon, Chart chart) {
    List<ManifestSet> sets = new ArrayList<>();
    List<LintReport.Failure> failures = new ArrayList<>();
    for (ValueSet values : addon.valueSets()) {
      try {
        sets.add(ManifestSet.ofChart(chart, values, helm.render(chart, values.values())));
      } catch (InputException e) {
        failures.add(failure(addon, values, e));
      }
    }
    return assemble(addon, sets, failures, chart.ownSources().values());
  }

  private static RenderedAddon assemble(
      AddonSource addon,
      List<ManifestSet> sets,
      List<LintReport.Failure> failures,
      Collection<SourceFile> ownFiles) {
    List<ManifestSet> targeted =
        sets.stream().map(set -> addon.target().map(set::withTarget).orElse(set)).toList();
    return new RenderedAddon(
        targeted, DefinitionIndex.of(targeted), failures, List.copyOf(ownFiles));
  }

  private static LintReport.Failure failure(AddonSource addon, ValueSet values, Exception cause) {
    String file = addon.path().replaceFirst("(\\.tgz|\\.tar\\.gz)/[^/]*$", "$1");
    String with = values.name().isEmpty() ? "" : "with the values `" + values.name() + "`, ";
    return new LintReport.Failure(file, with + cause.getMessage());
  }
}

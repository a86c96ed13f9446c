package io.kbguard.linter.render;

import io.kbguard.linter.InputException;
import io.kbguard.linter.chart.Chart;
import io.kbguard.linter.config.ValueSet;
import io.kbguard.linter.helm.Helm;
import io.kbguard.linter.load.AddonSource;
import io.kbguard.linter.report.LintReport;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Makes objects of addons. Each is rendered once, when it is first asked for, so one whose results
 * are cached needs no Helm. Several threads may render at once, each an addon of its own.
 */
public final class Renderer {
  private final Helm helm;
  private final Map<AddonSource, RenderedAddon> rendered = new ConcurrentHashMap<>();

  public Renderer(Helm helm) {
    this.helm = helm;
  }

  public RenderedAddon render(AddonSource addon) {
    // computeIfAbsent would make other addons wait for this one's Helm.
    RenderedAddon result = rendered.get(addon);
    if (result == null) {
      result = renderNow(addon);
      rendered.put(addon, result);
    }
    return result;
  }

  private RenderedAddon renderNow(AddonSource addon) {
    try {
      List<ManifestSet> sets = new ArrayList<>(ManifestSet.ofManifests(addon.manifests()));
      List<LintReport.Failure> failures = new ArrayList<>();
      for (ValueSet values : addon.valueSets()) {
        Chart chart = addon.chart().orElseThrow();
        try {
          sets.add(ManifestSet.ofChart(chart, values, helm.render(chart, values.values())));
        } catch (InputException e) {
          failures.add(failure(addon, values, e));
        }
      }
      addon.target().ifPresent(chosen -> sets.replaceAll(set -> set.withTarget(chosen)));
      return new RenderedAddon(sets, DefinitionIndex.of(sets), failures);
    } catch (RuntimeException | StackOverflowError e) {
      return new RenderedAddon(
          List.of(), DefinitionIndex.EMPTY, List.of(LintReport.Failure.internal(addon.path(), e)));
    }
  }

  private static LintReport.Failure failure(AddonSource addon, ValueSet values, Exception cause) {
    String file = addon.path().replaceFirst("(\\.tgz|\\.tar\\.gz)/[^/]*$", "$1");
    String with = values.name().isEmpty() ? "" : "with the values `" + values.name() + "`, ";
    return new LintReport.Failure(file, with + cause.getMessage());
  }
}

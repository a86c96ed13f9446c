package io.kbguard.linter;

import io.kbguard.linter.chart.Helm;
import io.kbguard.linter.chart.Values;
import io.kbguard.linter.source.Location;
import io.kbguard.rules.Checker;
import io.kbguard.rules.Finding;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.schema.Schemas;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Checks the charts and manifests that a command line names. */
public final class Linter {
  /** Hears how far a run has come. */
  public interface Progress {
    Progress NONE = (done, total, step) -> {};

    void at(int done, int total, String step);
  }

  private final Checker checker;
  private final Helm helm;
  private final Values values;
  private final Optional<Target> target;

  /** With no {@code target}, each chart is judged against the line that it declares. */
  public Linter(Schemas schemas, Helm helm, Values values, Optional<Target> target) {
    this.checker = new Checker(schemas);
    this.helm = helm;
    this.values = values;
    this.target = target;
  }

  /** Checks some paths; {@code -} stands for the given stream. */
  public Report lint(List<String> paths, InputStream standardInput, Progress progress) {
    Loader loader = new Loader(new Inputs(paths, standardInput), helm, values);
    List<Unit> units = loader.load(paths, progress);
    List<Report.Failure> failures = new ArrayList<>(loader.failures());
    List<Report.Entry> entries = new ArrayList<>();
    int charts = 0;
    int objects = 0;
    for (int i = 0; i < units.size(); i++) {
      Unit unit = units.get(i);
      progress.at(i, units.size(), "checking " + unit.chart());
      entries.addAll(check(unit, units));
      int checkable = (int) unit.resources().stream().filter(Resource::isCheckable).count();
      charts += checkable > 0 && !unit.chart().isEmpty() ? 1 : 0;
      objects += checkable;
    }
    return new Report(entries, failures, charts, objects);
  }

  private List<Report.Entry> check(Unit unit, List<Unit> all) {
    List<String> neighbours =
        all.stream().filter(other -> !other.equals(unit)).flatMap(Unit::definitionNames).toList();
    Target chosen =
        target
            .map(given -> new Target(given.line(), given.exact(), unit.target().floor(), false))
            .orElse(unit.target());
    Addon addon =
        new Addon(
            unit.resources(),
            chosen,
            unit.sight(),
            new Addon.Surroundings(unit.templateNames(), neighbours));
    // One line often serves several version variants, or objects of several kinds.
    Map<List<Object>, Report.Entry> byCause = new LinkedHashMap<>();
    for (Finding finding : checker.check(addon)) {
      Location at = unit.locate(finding.place());
      Report.Entry first =
          byCause.computeIfAbsent(
              List.of(
                  at.file().path(),
                  at.line(),
                  at.column(),
                  finding.severity(),
                  finding.rule(),
                  Finding.withoutVersions(finding.message())),
              cause -> new Report.Entry(finding, unit.chart(), at, new ArrayList<>()));
      String name = finding.subject().name();
      if (!name.equals(first.finding().subject().name()) && !first.alsoIn().contains(name)) {
        first.alsoIn().add(name);
      }
    }
    return byCause.values().stream()
        .sorted(
            Comparator.comparing((Report.Entry entry) -> entry.location().file().path())
                .thenComparing(entry -> entry.location().line())
                .thenComparing(entry -> entry.location().column()))
        .toList();
  }
}

package io.kbguard.linter.load;

import io.kbguard.linter.LintOptions;
import io.kbguard.linter.config.Project;
import io.kbguard.linter.helm.HelmValues;
import io.kbguard.linter.render.Renderer;
import io.kbguard.linter.report.LintReport;
import java.io.InputStream;
import java.util.List;
import java.util.stream.Stream;

/** The addons that {@code --addons} names. The inputs may use them, and they are not checked. */
public final class GivenAddons {
  private final List<String> paths;
  private final InputLoader loader;
  private final List<AddonSource> addons;

  /** A chart that is among the {@code inputs} too counts only there. */
  public GivenAddons(
      List<String> paths, List<AddonSource> inputs, Project project, LintOptions options) {
    this.paths = paths;
    // The user's values are meant for the inputs.
    LintOptions plain =
        new LintOptions(
            options.schemas(),
            options.helm(),
            HelmValues.NONE,
            options.target(),
            options.customRules(),
            options.enforced(),
            options.cache(),
            options.today());
    loader =
        new InputLoader(
            paths, InputStream.nullInputStream(), project, plain, ChartBudget.UNLIMITED);
    addons =
        loader.addons().stream()
            .filter(
                addon ->
                    !addon.isChart()
                        || inputs.stream().noneMatch(input -> input.place().equals(addon.place())))
            .toList();
  }

  public List<AddonSource> addons() {
    return addons;
  }

  /** Returns some addons, and then these. */
  public List<AddonSource> after(List<AddonSource> others) {
    return Stream.concat(others.stream(), addons.stream()).toList();
  }

  /** Returns what could not be read or rendered, or else that the paths hold no addon. */
  public List<LintReport.Failure> failures(Renderer renderer) {
    List<LintReport.Failure> failures =
        Stream.concat(
                loader.unreadable().stream(),
                addons.stream().flatMap(addon -> renderer.render(addon).failures().stream()))
            .map(
                failure -> new LintReport.Failure(failure.path(), "--addons: " + failure.message()))
            .toList();
    boolean empty =
        failures.isEmpty()
            && addons.size() == loader.addons().size()
            && addons.stream().noneMatch(addon -> renderer.render(addon).index().offersAddon());
    return empty
        ? paths.stream()
            .map(path -> new LintReport.Failure(path, "--addons: there is no KubeBlocks addon"))
            .toList()
        : failures;
  }
}

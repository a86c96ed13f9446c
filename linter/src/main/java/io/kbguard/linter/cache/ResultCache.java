package io.kbguard.linter.cache;

import io.kbguard.linter.LintOptions;
import io.kbguard.linter.check.CheckResult;
import io.kbguard.linter.check.Neighbours;
import io.kbguard.linter.config.Project;
import io.kbguard.linter.config.RuleFiles;
import io.kbguard.linter.files.Digest;
import io.kbguard.linter.load.AddonSource;
import io.kbguard.linter.render.DefinitionIndex;
import io.kbguard.linter.render.RenderedAddon;
import java.nio.file.Path;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * Keeps each chart's definitions and findings from one run to the next. A chart has one file for
 * each, so that the folder does not grow with every edit.
 */
public final class ResultCache {
  private final LintOptions options;
  private final Project project;
  private final Optional<? extends ResultStore> store;
  private final boolean keepsFindings;
  private final boolean keepsManifests;

  /** Findings are not kept if they depend on a base commit, or on the user's own schemas. */
  public ResultCache(LintOptions options, Project project, boolean hasBaseCommit) {
    this.options = options;
    this.project = project;
    store = options.cache().flatMap(cache -> CacheFolder.open(cache, project));
    keepsFindings = !hasBaseCommit && options.schemas().isShipped();
    keepsManifests = false;
  }

  /** A session has no base commit, and its schemas do not change. */
  public ResultCache(LintOptions options, Project project, SessionCache session) {
    this.options = options;
    this.project = project;
    store = Optional.of(session);
    keepsFindings = true;
    keepsManifests = true;
  }

  private boolean keeps(AddonSource addon) {
    return store.isPresent() && (addon.isChart() || keepsManifests);
  }

  /** Returns an addon's definitions from the cache, or else by rendering it. */
  public DefinitionIndex index(AddonSource addon, Function<AddonSource, RenderedAddon> render) {
    if (!keeps(addon)) {
      return render.apply(addon).index();
    }
    String name = "index-" + nameOf(addon);
    Optional<DefinitionIndex> kept =
        store.orElseThrow().read(name, addon.digest(), DefinitionIndex.class);
    if (kept.isPresent()) {
      return kept.get();
    }
    RenderedAddon rendered = render.apply(addon);
    if (rendered.failures().isEmpty()) {
      store.orElseThrow().write(name, addon.digest(), rendered.index());
    }
    return rendered.index();
  }

  /** Returns an addon's findings from the cache, or else by checking it. */
  public CheckResult result(
      AddonSource addon,
      Neighbours neighbours,
      BiFunction<AddonSource, Neighbours, CheckResult> check) {
    if (!keeps(addon) || !keepsFindings) {
      return check.apply(addon, neighbours);
    }
    String name = "chart-" + nameOf(addon);
    String key = keyOf(addon, neighbours);
    Optional<CheckResult> kept = store.orElseThrow().read(name, key, CheckResult.class);
    if (kept.isPresent()) {
      return kept.get();
    }
    CheckResult result = check.apply(addon, neighbours);
    if (result.failures().isEmpty() && !result.dependsOnDate()) {
      store.orElseThrow().write(name, key, result);
    }
    return result;
  }

  private static String nameOf(AddonSource addon) {
    return new Digest().add(Path.of("").toAbsolutePath().toString(), addon.path()).finish();
  }

  /** Returns a hash of all that the findings depend on, apart from the code and the date. */
  private String keyOf(AddonSource addon, Neighbours neighbours) {
    Digest digest = new Digest().add(addon.digest(), nameOf(addon), project.root().toString());
    // Findings are shown under these paths.
    addon.locations().forEach(digest::add);
    addon.valueSets().forEach(set -> set.values().files().forEach(file -> digest.add(file.path())));
    digest.add(String.valueOf(project.config().enforced().map(TreeSet::new)));
    options.customRules().forEach(rule -> digest.add(rule.source()));
    RuleFiles.idsWith(options.customRules()).stream()
        .filter(options.enforced())
        .forEach(digest::add);
    digest.add("neighbours");
    neighbours.definitions().forEach(digest::add);
    neighbours.catalog().addTo(digest);
    return digest.finish();
  }
}

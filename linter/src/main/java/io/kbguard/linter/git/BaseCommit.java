package io.kbguard.linter.git;

import io.kbguard.linter.InputException;
import io.kbguard.linter.LintOptions;
import io.kbguard.linter.config.Config;
import io.kbguard.linter.config.Project;
import io.kbguard.linter.files.FileBoundary;
import io.kbguard.linter.files.TemporaryFolder;
import io.kbguard.linter.load.AddonSource;
import io.kbguard.linter.load.ChartBudget;
import io.kbguard.linter.load.InputLoader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The same inputs as they were where the work tree's branch left a revision.
 *
 * @param addons by their place
 * @param unreadable the places of the inputs that could not be loaded
 * @param newlySet the charts that have settings now, where the commit had no file of settings
 */
public record BaseCommit(
    Project project, Map<String, AddonSource> addons, Set<String> unreadable, Set<Path> newlySet) {
  /** Loads the addons into memory, so that nothing stays on the disk. */
  public static BaseCommit load(
      String revision, List<String> paths, Project now, LintOptions options) throws InputException {
    if (!Files.exists(now.root().resolve(".git"))) {
      throw new InputException(paths.get(0) + " is not in a Git repository");
    }
    Set<String> named = new LinkedHashSet<>();
    for (String path : paths) {
      if (path.equals("-") || Path.of(now.relative(path)).isAbsolute()) {
        throw new InputException(path + " is not in the repository " + now.root());
      }
      named.add(now.relative(path));
    }
    Git git = new Git(now.root());
    String commit = git.forkPoint(revision);
    try (TemporaryFolder temporary = new TemporaryFolder()) {
      Path root = temporary.path();
      Checkout.write(git, commit, named, root);
      FileBoundary boundary = FileBoundary.within(root);
      Optional<Path> file =
          now.config()
              .file()
              .filter(path -> path.startsWith(now.root()))
              .map(path -> root.resolve(now.root().relativize(path)));
      Config config =
          file.filter(Files::exists)
              .map(path -> settings(path, root, boundary))
              .orElse(now.config());
      Project then = new Project(root, boundary, config);
      List<String> existing =
          named.stream().map(root::resolve).filter(Files::exists).map(Path::toString).toList();
      InputLoader loader =
          new InputLoader(
              existing, InputStream.nullInputStream(), then, options, ChartBudget.UNLIMITED);
      Map<String, AddonSource> addons = new LinkedHashMap<>();
      loader.addons().forEach(addon -> addons.put(addon.place(), addon));
      return new BaseCommit(
          then,
          addons,
          loader.unreadable().stream()
              .map(failure -> then.relative(failure.path()))
              .collect(Collectors.toSet()),
          file.filter(Files::notExists).isPresent() ? config.charts().keySet() : Set.of());
    } catch (IOException e) {
      throw InputException.of(e);
    }
  }

  /** The commit is rendered with its own targets and values, so that a change of those counts. */
  private static Config settings(Path file, Path root, FileBoundary boundary) {
    try {
      return Config.read(file, root, boundary);
    } catch (InputException e) {
      return Config.NONE;
    }
  }

  public boolean hasUnchanged(AddonSource addon) {
    return !newlySet.contains(Path.of(addon.place()))
        && versionOf(addon).filter(addon::hasSameInputs).isPresent();
  }

  public Optional<AddonSource> versionOf(AddonSource addon) {
    return Optional.ofNullable(addons.get(addon.place()));
  }

  /** Whether the addon was there, but could not be loaded. */
  public boolean wasUnreadable(AddonSource addon) {
    return unreadable.contains(addon.place());
  }
}

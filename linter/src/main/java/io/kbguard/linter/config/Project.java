package io.kbguard.linter.config;

import io.kbguard.linter.InputException;
import io.kbguard.linter.files.FileBoundary;
import io.kbguard.linter.load.InputPaths;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The repository that a run is about, with its settings.
 *
 * @param root what baselines and CI reports count their paths from
 */
public record Project(Path root, FileBoundary boundary, Config config) {
  public static final Project NONE =
      new Project(FileBoundary.absolute(Path.of("")), FileBoundary.REPOSITORIES, Config.NONE);

  private static final String BASELINE = ".kbguard-baseline.json";

  /**
   * Finds the project around a path.
   *
   * @param fence the folder that may be read, in place of the repository
   * @param settings the file to read, in place of the nearest {@code .kbguard.yaml}
   */
  public static Project around(Path path, Optional<Path> fence, Optional<Path> settings)
      throws InputException {
    Path start = FileBoundary.absolute(path);
    Optional<Path> given = fence.map(FileBoundary::absolute);
    if (given.isPresent() && !Files.isDirectory(given.get())) {
      throw new InputException(given.get(), "--root: there is no such folder");
    }
    Optional<Path> top = FileBoundary.repositoryOf(start).or(() -> given.filter(start::startsWith));
    Optional<Path> found = nearest(start, top, ".kbguard.yaml", ".kbguard.yml");
    Optional<Path> bound = top.or(() -> found.map(Path::getParent));
    Path root =
        bound
            .or(() -> nearest(start, top, BASELINE).map(Path::getParent))
            .or(() -> Optional.of(NONE.root).filter(start::startsWith))
            .orElseGet(() -> Files.isDirectory(start) ? start : start.resolveSibling(""));
    FileBoundary boundary =
        given
            .or(() -> top)
            .map(FileBoundary::within)
            .or(() -> bound.map(FileBoundary::ofSettings))
            .orElse(FileBoundary.REPOSITORIES);
    Optional<Path> file = settings.map(FileBoundary::absolute).or(() -> found);
    return new Project(
        root, boundary, file.isEmpty() ? Config.NONE : Config.read(file.get(), root, boundary));
  }

  private static Optional<Path> nearest(Path start, Optional<Path> top, String... names) {
    return Stream.iterate(start, Objects::nonNull, Path::getParent)
        .takeWhile(folder -> top.map(folder::startsWith).orElse(true))
        .flatMap(folder -> Stream.of(names).map(folder::resolve))
        .filter(file -> Files.exists(file, LinkOption.NOFOLLOW_LINKS))
        .findFirst();
  }

  /** Returns where the baseline is, or would be. */
  public Path baseline() {
    Path folder =
        config.file().filter(file -> file.startsWith(root)).map(Path::getParent).orElse(root);
    return config.baseline().orElse(folder.resolve(BASELINE));
  }

  /** Returns a path from the root, or an absolute one for what lies outside. */
  public String relative(String path) {
    return relative(root, path);
  }

  public static String relative(Path root, String path) {
    if (path.equals(InputPaths.STDIN)) {
      return path;
    }
    Path whole = FileBoundary.absolute(Path.of(path));
    return whole.equals(root)
        ? "."
        : (whole.startsWith(root) ? root.relativize(whole) : whole).toString();
  }

  public boolean excludes(Path path) {
    return config.excluded().stream().anyMatch(Path.of(relative(path.toString()))::startsWith);
  }
}

package io.kbguard.linter;

import io.kbguard.linter.config.Config;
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
public record Project(Path root, Reach reach, Config config) {
  static final Project NONE =
      new Project(Reach.absolute(Path.of("")), Reach.REPOSITORIES, Config.NONE);

  private static final String BASELINE = ".kbguard-baseline.json";

  /**
   * Finds the project around a path.
   *
   * @param fence the folder that may be read, in place of the repository
   * @param settings the file to read, in place of the nearest {@code .kbguard.yaml}
   */
  public static Project around(Path path, Optional<Path> fence, Optional<Path> settings)
      throws InputException {
    Path start = Reach.absolute(path);
    Optional<Path> given = fence.map(Reach::absolute);
    if (given.isPresent() && !Files.isDirectory(given.get())) {
      throw new InputException(given.get(), "--root: there is no such folder");
    }
    Optional<Path> top = Reach.repositoryOf(start).or(() -> given.filter(start::startsWith));
    Optional<Path> found = nearest(start, top, ".kbguard.yaml", ".kbguard.yml");
    Optional<Path> bound = top.or(() -> found.map(Path::getParent));
    Path root =
        bound
            .or(() -> nearest(start, top, BASELINE).map(Path::getParent))
            .or(() -> Optional.of(NONE.root).filter(start::startsWith))
            .orElseGet(() -> Files.isDirectory(start) ? start : start.resolveSibling(""));
    Reach reach =
        given
            .or(() -> top)
            .map(Reach::within)
            .or(() -> bound.map(Reach::ofSettings))
            .orElse(Reach.REPOSITORIES);
    Optional<Path> file = settings.map(Reach::absolute).or(() -> found);
    return new Project(
        root, reach, file.isEmpty() ? Config.NONE : Config.read(file.get(), root, reach));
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
  String relative(String path) {
    return relative(root, path);
  }

  static String relative(Path root, String path) {
    if (path.equals(Inputs.STDIN)) {
      return path;
    }
    Path whole = Reach.absolute(Path.of(path));
    return whole.equals(root)
        ? "."
        : (whole.startsWith(root) ? root.relativize(whole) : whole).toString();
  }

  boolean excludes(Path path) {
    return config.excluded().stream().anyMatch(Path.of(relative(path.toString()))::startsWith);
  }
}

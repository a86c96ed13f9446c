package io.kbguard.linter.fix;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.github.difflib.DiffUtils;
import com.github.difflib.UnifiedDiffUtils;
import io.kbguard.linter.InputException;
import io.kbguard.linter.config.Project;
import io.kbguard.linter.files.FileBoundary;
import io.kbguard.linter.report.Diagnostic;
import io.kbguard.linter.source.Snippet;
import io.kbguard.rules.Printable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The fixes of a run, held in memory until they are written. */
public final class Edits {
  private static final int CONTEXT = 3;

  private final Project project;
  private final Map<Path, EditedFile> files = new TreeMap<>();

  public Edits(Project project) {
    this.project = project;
  }

  /** Makes the edits that some findings offer, one to a line, and says whether there was any. */
  public boolean makeFor(List<Diagnostic> diagnostics) throws InputException {
    boolean any = false;
    // From the bottom, so that a removed line moves none that is still to be edited.
    List<Diagnostic> fixable =
        diagnostics.stream()
            .filter(diagnostic -> diagnostic.fix().isPresent() && isEditable(diagnostic))
            .sorted(Comparator.comparing(diagnostic -> -diagnostic.location().line()))
            .toList();
    Set<List<Object>> touched = new HashSet<>();
    for (Diagnostic diagnostic : fixable) {
      Snippet at = diagnostic.location();
      Path path = Path.of(at.path());
      try {
        Path real = path.toRealPath();
        if (!files.containsKey(real)) {
          files.put(real, new EditedFile(project.boundary().around(real).read(real)));
        }
        List<Object> line = List.of(real, at.line());
        if (!touched.contains(line)
            && requireNonNull(files.get(real)).apply(diagnostic.fix().orElseThrow(), at)) {
          touched.add(line);
          any = true;
        }
      } catch (IOException e) {
        throw InputException.in(path, e);
      }
    }
    return any;
  }

  /** A chart's values may feed other templates, and a package is not a source. */
  private static boolean isEditable(Diagnostic diagnostic) {
    return (diagnostic.chart().isEmpty()
            || ("/" + diagnostic.identity().file()).contains("/templates/"))
        && Files.isRegularFile(Path.of(diagnostic.location().path()));
  }

  /** Returns the new content of each changed file, by its real path. */
  public Map<Path, byte[]> contents() {
    Map<Path, byte[]> contents = new TreeMap<>();
    files.forEach(
        (path, file) -> {
          if (!file.lines().equals(file.original())) {
            contents.put(path, String.join("", file.lines()).getBytes(UTF_8));
          }
        });
    return contents;
  }

  /** Writes the changed files, and returns their paths. */
  public List<String> write() throws InputException {
    List<String> written = new ArrayList<>();
    for (Map.Entry<Path, byte[]> file : contents().entrySet()) {
      try {
        project.boundary().around(file.getKey()).write(file.getKey(), file.getValue());
        written.add(FileBoundary.shown(file.getKey()));
      } catch (IOException e) {
        throw InputException.writing(file.getKey(), e);
      }
    }
    return written;
  }

  public String diff() throws InputException {
    StringBuilder diff = new StringBuilder();
    for (Path path : contents().keySet()) {
      EditedFile file = requireNonNull(files.get(path));
      String name = Printable.line(Project.relative(realRoot(), path.toString()));
      List<String> before = forDiff(file.original());
      UnifiedDiffUtils.generateUnifiedDiff(
              "a/" + name,
              "b/" + name,
              before,
              DiffUtils.diff(before, forDiff(file.lines())),
              CONTEXT)
          .forEach(line -> diff.append(line).append('\n'));
    }
    return diff.toString();
  }

  private Path realRoot() throws InputException {
    try {
      return project.root().toRealPath();
    } catch (IOException e) {
      throw InputException.in(project.root(), e);
    }
  }

  private static List<String> forDiff(List<String> lines) {
    return lines.stream()
        .map(
            line ->
                line.endsWith("\n")
                    ? line.substring(0, line.length() - 1)
                    : line + "\n\\ No newline at end of file")
        .toList();
  }
}

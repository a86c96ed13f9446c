package io.kbguard.linter.fix;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.github.difflib.DiffUtils;
import com.github.difflib.UnifiedDiffUtils;
import io.kbguard.linter.InputException;
import io.kbguard.linter.config.Project;
import io.kbguard.linter.files.FileBoundary;
import io.kbguard.linter.report.Diagnostic;
import io.kbguard.linter.source.SourceFix;
import io.kbguard.rules.Printable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The fixes of a run, held in memory until they are written. */
public final class Edits {
  private static final int CONTEXT = 3;

  private final Project project;
  private final Map<Path, EditedFile> files = new TreeMap<>();

  public Edits(Project project) {
    this.project = project;
  }

  /**
   * Makes the edits that some findings offer, safe or not, and says whether there was any. Of edits
   * that share a line, only one is made.
   */
  public boolean makeFor(List<Diagnostic> diagnostics) throws InputException {
    // From the bottom, so that an edit moves no line that is still to be edited.
    List<SourceFix> fixes =
        diagnostics.stream()
            .flatMap(diagnostic -> diagnostic.fix().stream())
            .sorted(Comparator.comparing(fix -> -fix.line()))
            .toList();
    Map<Path, Integer> firstEdited = new HashMap<>();
    for (SourceFix fix : fixes) {
      Path path = Path.of(fix.path());
      try {
        Path real = path.toRealPath();
        if (!files.containsKey(real)) {
          files.put(real, new EditedFile(project.boundary().around(real).read(real)));
        }
        if (fix.line() + fix.before().size() <= firstEdited.getOrDefault(real, Integer.MAX_VALUE)
            && requireNonNull(files.get(real)).apply(fix)) {
          firstEdited.put(real, fix.line());
        }
      } catch (IOException e) {
        throw InputException.in(path, e);
      }
    }
    return !firstEdited.isEmpty();
  }

  /** Returns the files that have a fix, but cannot take it since they are not in UTF-8. */
  public List<String> inOtherEncodings() {
    return files.entrySet().stream()
        .filter(file -> !file.getValue().isUtf8())
        .map(file -> FileBoundary.shown(file.getKey()))
        .toList();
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

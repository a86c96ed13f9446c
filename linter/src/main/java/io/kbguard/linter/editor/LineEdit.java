package io.kbguard.linter.editor;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.difflib.DiffUtils;
import com.github.difflib.patch.AbstractDelta;
import io.kbguard.linter.InputException;
import io.kbguard.linter.config.Project;
import io.kbguard.linter.fix.Edits;
import io.kbguard.linter.report.Diagnostic;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Replaces whole lines of a file. Lines count from 0, and {@code end} is the first that stays.
 *
 * @param file its real path
 * @param text the new lines, each with its line end
 */
public record LineEdit(Path file, int start, int end, String text) {
  /** Returns the edits that the fixes of some findings come to. They may be none. */
  public static List<LineEdit> ofFixes(List<Diagnostic> diagnostics, Project project)
      throws InputException {
    Edits edits = new Edits(project);
    edits.makeFor(diagnostics);
    List<LineEdit> all = new ArrayList<>();
    for (Map.Entry<Path, byte[]> file : edits.contents().entrySet()) {
      List<String> before = linesOf(file.getKey(), project);
      for (AbstractDelta<String> delta :
          DiffUtils.diff(before, lines(file.getValue())).getDeltas()) {
        int start = delta.getSource().getPosition();
        all.add(
            new LineEdit(
                file.getKey(),
                start,
                start + delta.getSource().size(),
                String.join("", delta.getTarget().getLines())));
      }
    }
    return all;
  }

  /** Returns the lines of a file with their ends, as an editor has them. */
  public static List<String> linesOf(Path file, Project project) throws InputException {
    try {
      return lines(project.boundary().around(file).read(file));
    } catch (IOException e) {
      throw InputException.in(file, e);
    }
  }

  private static List<String> lines(byte[] content) {
    return List.of(new String(content, UTF_8).replaceFirst("^\uFEFF", "").split("(?<=\n)"));
  }
}

package io.kbguard.linter.source;

import io.kbguard.rules.tree.Node;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The lines of one script, without their indentation. All places in the script share them. */
final class ScriptLines {
  private final List<String> lines;
  private final int[] starts;
  private final Map<Shift, Integer> agreements = new HashMap<>();

  /** The script laid over a file, with its first line on one of the file's. */
  private record Shift(SourceFile file, int firstLine) {}

  ScriptLines(Node script) {
    String[] whole = script.text().split("\n", -1);
    lines = Arrays.stream(whole).map(String::strip).toList();
    starts = new int[whole.length];
    for (int i = 1; i < whole.length; i++) {
      starts[i] = starts[i - 1] + whole[i - 1].length() + 1;
    }
  }

  int size() {
    return lines.size();
  }

  String get(int index) {
    return lines.get(index);
  }

  /** Returns the index of the line that holds an offset in the script. */
  int indexAt(int offset) {
    int found = Arrays.binarySearch(starts, offset);
    return found >= 0 ? found : -found - 2;
  }

  /** Counts the lines that a file can have emitted, if the script starts at one of its lines. */
  int agreement(SourceFile file, int firstLine) {
    return agreements.computeIfAbsent(
        new Shift(file, firstLine),
        any ->
            (int)
                IntStream.range(0, lines.size())
                    .filter(i -> SourceLineIndex.emits(file.line(firstLine + i), lines.get(i)))
                    .count());
  }
}

package io.kbguard.cli.check;

import com.google.common.base.Strings;
import io.kbguard.rules.Printable;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Prints cells in columns, and sentences under a row. Every text stays text on a terminal. */
final class TextTable {
  private record Row(List<String> cells, List<String> notes) {}

  private final String indent;
  private final List<Row> rows = new ArrayList<>();

  TextTable(String indent, List<String> headings) {
    this.indent = indent;
    add(headings, List.of());
  }

  /** An empty cell is shown as a dash, except at the end of its row. */
  void add(List<String> cells, List<String> notes) {
    rows.add(new Row(cells.stream().map(Printable::line).toList(), notes));
  }

  void print(PrintWriter out) {
    int[] widths =
        IntStream.range(0, rows.get(0).cells().size() - 1)
            .map(
                column ->
                    rows.stream()
                        .mapToInt(row -> row.cells().get(column).length())
                        .max()
                        .orElseThrow())
            .toArray();
    for (Row row : rows) {
      StringBuilder line = new StringBuilder(indent);
      for (int column = 0; column < widths.length; column++) {
        String cell = row.cells().get(column);
        line.append(Strings.padEnd(cell.isEmpty() ? "-" : cell, widths[column] + 2, ' '));
      }
      out.println(line.append(row.cells().get(widths.length)).toString().stripTrailing());
      row.notes().forEach(note -> out.println(indent + "    " + Printable.line(note)));
    }
  }
}

package io.kbguard.linter.fix;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kbguard.linter.source.SourceFix;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** A file that is being fixed. It keeps its line ends and its byte order mark. */
final class EditedFile {
  private final String mark;
  private final List<String> original;
  private final List<EditedLine> lines = new ArrayList<>();

  /** One line, and the texts that it has had. */
  private static final class EditedLine {
    private final List<String> history = new ArrayList<>();
    private String text;
    private String end;
    private boolean frozen;

    EditedLine(String text, String end) {
      this.text = text;
      this.end = end;
    }

    /** A helper's line can be right in one use and wrong in another. It is then left as it was. */
    void change(String next) {
      history.add(text);
      frozen = history.contains(next);
      text = frozen ? history.get(0) : next;
    }
  }

  /** A file that is not UTF-8 takes no edit. */
  EditedFile(byte[] content) {
    String whole = new String(content, UTF_8);
    mark = whole.startsWith(SourceLines.BYTE_ORDER_MARK) ? SourceLines.BYTE_ORDER_MARK : "";
    if (Arrays.equals(whole.getBytes(UTF_8), content)) {
      for (String line : whole.substring(mark.length()).split("(?<=\n)|(?<=\r)(?!\n)")) {
        String text = line.lines().findFirst().orElse("");
        lines.add(new EditedLine(text, line.substring(text.length())));
      }
    }
    original = lines();
  }

  boolean isUtf8() {
    return !original.isEmpty();
  }

  List<String> original() {
    return original;
  }

  /** Returns the lines as they are to be written. */
  List<String> lines() {
    return IntStream.range(0, lines.size())
        .mapToObj(i -> (i == 0 ? mark : "") + lines.get(i).text + lines.get(i).end)
        .toList();
  }

  /** Makes an edit, if the lines are still the ones that it was planned for. */
  boolean apply(SourceFix fix) {
    int first = fix.line() - 1;
    if (first + fix.before().size() > lines.size()) {
      return false;
    }
    List<EditedLine> old = lines.subList(first, first + fix.before().size());
    if (old.stream().anyMatch(line -> line.frozen)
        || !old.stream().map(line -> line.text).toList().equals(fix.before())) {
      return false;
    }
    if (old.size() == 1 && fix.after().size() == 1) {
      old.get(0).change(fix.after().get(0));
      return true;
    }
    String lastEnd = old.get(old.size() - 1).end;
    String end = lastEnd.isEmpty() ? lines.get(0).end : lastEnd;
    old.clear();
    fix.after().forEach(text -> old.add(new EditedLine(text, end.isEmpty() ? "\n" : end)));
    if (lastEnd.isEmpty() && !lines.isEmpty()) {
      lines.get(lines.size() - 1).end = "";
    }
    return true;
  }
}

package io.kbguard.rules.tree;

import java.util.BitSet;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.reader.StreamReader;

/**
 * Feeds SnakeYAML's scanner straight from a string. The library's own reader copies its window
 * whenever it looks further ahead, which takes quadratic time on a long line.
 *
 * <p>It also lets the scanner accept a tab between tokens, as Helm does. The scanner decides by
 * peeking and copies content by other means, so showing it a space leaves the tabs inside scalars
 * intact. A tab that indents a line stays an error.
 */
final class TabTolerantReader extends StreamReader {
  private static final int[] NO_SNIPPET = {};

  private final char[] text;
  // The scanner counts code points. Mostly each is one char, and then there is no such array.
  private final int @Nullable [] points;
  private final int length;
  private final BitSet separators = new BitSet();
  private int index;
  private int documentStart;
  private int line;
  private int column;
  // The characters so far on this line that take two chars. A position counts both.
  private int pairs;

  TabTolerantReader(String text) throws SyntaxException {
    super("");
    this.text = text.toCharArray();
    length = text.codePointCount(0, text.length());
    points = length == text.length() ? null : text.codePoints().toArray();
    boolean indenting = true;
    for (int i = 0; i < length; i++) {
      int point = at(i);
      if (point > ' ' && point <= '~') {
        indenting = false;
      } else if (point == '\t') {
        separators.set(i, !indenting && at(i - 1) != '\\');
      } else if (point != ' ') {
        requirePrintable(point, i);
        indenting = point == '\n' || point == '\r';
      }
    }
  }

  private void requirePrintable(int point, int position) throws SyntaxException {
    if (!isPrintable(point)) {
      forward(position);
      throw new SyntaxException(
          line + 1,
          "not valid YAML: special characters are not allowed, and here is U+%04X"
              .formatted(point));
    }
  }

  private int at(int position) {
    return position >= length ? 0 : points == null ? text[position] : points[position];
  }

  @Override
  public int peek() {
    return peek(0);
  }

  @Override
  public int peek(int ahead) {
    int point = at(index + ahead);
    return point == '\t' && separators.get(index + ahead) ? ' ' : point;
  }

  @Override
  public String prefix(int count) {
    int end = Math.min(length, index + count);
    return points == null
        ? new String(text, index, end - index)
        : new String(points, index, end - index);
  }

  /** The scanner calls this only within a line. */
  @Override
  public String prefixForward(int count) {
    String prefix = prefix(count);
    index = Math.min(length, index + count);
    column += count;
    pairs += prefix.length() - prefix.codePointCount(0, prefix.length());
    return prefix;
  }

  @Override
  public void forward() {
    forward(1);
  }

  @Override
  public void forward(int count) {
    for (int end = Math.min(length, index + count); index < end; ) {
      int point = at(index++);
      if (point == '\r' ? index < length && at(index) != '\n' : isLineBreak(point)) {
        line++;
        column = 0;
        pairs = 0;
      } else if (point != '\uFEFF') {
        column++;
        pairs += Character.charCount(point) - 1;
      }
    }
  }

  private static boolean isLineBreak(int point) {
    return point == '\n' || point == 0x85 || point == 0x2028 || point == 0x2029;
  }

  @Override
  public Mark getMark() {
    return new Mark("", index, line, column + pairs, NO_SNIPPET, 0);
  }

  @Override
  public int getIndex() {
    return index;
  }

  @Override
  public int getDocumentIndex() {
    return index - documentStart;
  }

  @Override
  public void resetDocumentIndex() {
    documentStart = index;
  }

  @Override
  public int getLine() {
    return line;
  }

  @Override
  public int getColumn() {
    return column;
  }
}

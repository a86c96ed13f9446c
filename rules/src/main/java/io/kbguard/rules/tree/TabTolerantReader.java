package io.kbguard.rules.tree;

import java.util.BitSet;
import org.yaml.snakeyaml.reader.StreamReader;

/**
 * Lets SnakeYAML accept a tab between tokens, as Helm does. The scanner decides by peeking and
 * copies content by other means, so showing it a space leaves the tabs inside scalars intact. A tab
 * that indents a line stays an error.
 */
final class TabTolerantReader extends StreamReader {
  private final BitSet separators = new BitSet();

  TabTolerantReader(String text) {
    super(text);
    if (text.indexOf('\t') < 0) {
      return;
    }
    int[] points = text.codePoints().toArray();
    boolean indenting = true;
    for (int i = 0; i < points.length; i++) {
      if (points[i] == '\t') {
        separators.set(i, !indenting && points[i - 1] != '\\');
      } else if (points[i] != ' ') {
        indenting = points[i] == '\n' || points[i] == '\r';
      }
    }
  }

  @Override
  public int peek() {
    return shown(super.peek(), 0);
  }

  @Override
  public int peek(int ahead) {
    return shown(super.peek(ahead), ahead);
  }

  private int shown(int point, int ahead) {
    return point == '\t' && separators.get(getIndex() + ahead) ? ' ' : point;
  }
}

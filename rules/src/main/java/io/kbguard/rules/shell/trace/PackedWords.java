package io.kbguard.rules.shell.trace;

import java.util.AbstractList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.RandomAccess;

/**
 * A test's text, cut at its white space. An operand may stand for a long pipeline, so the words are
 * kept as one line: as strings they would take ten times the room.
 */
public final class PackedWords extends AbstractList<String> implements RandomAccess {
  private final String line;
  private final int[] ends;

  public PackedWords(String text) {
    char[] letters = text.toCharArray();
    int[] found = new int[letters.length / 2 + 1];
    int count = 0;
    int length = 0;
    boolean inWord = false;
    for (char letter : letters) {
      if (letter > ' ') {
        letters[length++] = letter;
      } else if (inWord) {
        found[count++] = length;
        letters[length++] = ' ';
      }
      inWord = letter > ' ';
    }
    if (inWord) {
      found[count++] = length;
    }
    ends = Arrays.copyOf(found, count);
    line = new String(letters, 0, count == 0 ? 0 : ends[count - 1]);
  }

  /** Returns any words with one space between each two. */
  public static String join(List<String> words) {
    return words instanceof PackedWords test ? test.line : String.join(" ", words);
  }

  /** Whether the word at an index is the wanted one, which needs no string for it. */
  static boolean has(List<String> words, int index, String wanted) {
    if (words instanceof PackedWords test) {
      int start = test.start(index);
      return test.ends[index] - start == wanted.length() && test.line.startsWith(wanted, start);
    }
    return words.get(index).equals(wanted);
  }

  private int start(int index) {
    return index == 0 ? 0 : ends[index - 1] + 1;
  }

  @Override
  public String get(int index) {
    return line.substring(start(Objects.checkIndex(index, ends.length)), ends[index]);
  }

  @Override
  public int size() {
    return ends.length;
  }
}

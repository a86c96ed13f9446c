package io.kbguard.linter.fix;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kbguard.linter.source.Snippet;
import io.kbguard.rules.Fix;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A file that is being fixed. An edit is made only where the source spells out what the finding
 * names, so that comments, template actions and line ends stay as they are.
 */
final class EditedFile {
  private static final String BYTE_ORDER_MARK = "\uFEFF";
  private static final String END_OF_TOKEN = "(?=\\s*(?:$|[,\\]}]|:(?:\\s|$))|\\s+#)";

  private final List<String> original;
  private final List<EditedLine> lines;

  /** One line with its line end, and the texts that it has had. */
  private static final class EditedLine {
    private final List<String> history = new ArrayList<>();
    private String text;
    private boolean frozen;

    EditedLine(String text) {
      this.text = text;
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
    String text = new String(content, UTF_8);
    original =
        Arrays.equals(text.getBytes(UTF_8), content) ? List.of(text.split("(?<=\n)")) : List.of();
    lines = new ArrayList<>(original.stream().map(EditedLine::new).toList());
  }

  List<String> original() {
    return original;
  }

  List<String> lines() {
    return lines.stream().map(line -> line.text).toList();
  }

  /** Makes an edit, if the text at that place is what the fix expects. */
  boolean apply(Fix fix, Snippet at) {
    int index = at.line() - 1;
    if (index >= lines.size() || lines.get(index).frozen) {
      return false;
    }
    EditedLine line = lines.get(index);
    String seen = at.text();
    // The readers of manifests drop the mark, and those of templates keep it.
    int shift = line.text.startsWith(BYTE_ORDER_MARK + seen) ? 1 : 0;
    if (!line.text.startsWith(seen, shift)) {
      return false;
    }
    if (fix.edit() == Fix.Edit.REMOVE_REPEAT) {
      return isRepeat(index, fix.from()) && lines.remove(line);
    }
    Matcher token =
        Pattern.compile(
                "(?<=^|[\\s\\[{,:])([\"']?)" + Pattern.quote(fix.from()) + "\\1" + END_OF_TOKEN)
            .matcher(seen)
            .useTransparentBounds(true)
            .useAnchoringBounds(false);
    int column = Math.min(at.column() - 1, seen.length());
    boolean afterQuote = column > 0 && "\"'".indexOf(seen.charAt(column - 1)) >= 0;
    if (!token.region(afterQuote ? column - 1 : column, seen.length()).lookingAt()) {
      return false;
    }
    String replacement =
        switch (fix.edit()) {
          case QUOTE -> '"' + fix.to() + '"';
          case RESPELL -> token.group(1) + fix.to() + token.group(1);
          default -> fix.to();
        };
    if (replacement.equals(token.group())) {
      return false;
    }
    line.change(
        new StringBuilder(line.text)
            .replace(token.start() + shift, token.end() + shift, replacement)
            .toString());
    return true;
  }

  /** Whether a whole plain entry stands twice in one block, with no template action between. */
  private boolean isRepeat(int index, String key) {
    String text = lines.get(index).text.stripTrailing();
    int indent = indentOf(text);
    boolean continues = index + 1 < lines.size() && indentOf(lines.get(index + 1).text) > indent;
    if (continues || !text.matches(" *" + Pattern.quote(key) + ": +[^|>#{\\s][^#{]*")) {
      return false;
    }
    for (int i = index - 1; i >= 0; i--) {
      String above = lines.get(i).text.stripTrailing();
      if (above.replaceFirst("^( *)- ", "$1  ").equals(text)) {
        return true;
      }
      if (above.strip().startsWith("{{") || (!above.isEmpty() && indentOf(above) < indent)) {
        return false;
      }
    }
    return false;
  }

  private static int indentOf(String line) {
    return line.isBlank() ? 0 : line.length() - line.stripLeading().length();
  }
}

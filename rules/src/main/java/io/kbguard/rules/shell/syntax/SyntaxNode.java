package io.kbguard.rules.shell.syntax;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A node of a parsed shell script. Threads may share a finished tree: what a node works out on
 * demand is immutable, and comes out the same each time.
 */
public final class SyntaxNode {
  /** What a node is, and which parts it has. */
  public enum Type {
    /** Statements in a row: a script, a pair of braces, or a branch. */
    BLOCK,
    SUBSHELL,
    /** A statement that runs in the background. */
    BACKGROUND,
    /** Two statements, or two conditions of a test. */
    AND,
    OR,
    NOT,
    PIPELINE,
    /** A statement, and then its redirections. */
    REDIRECTED,
    /** Assignments, words and redirections. */
    COMMAND,
    /** Assignments with no command. */
    ASSIGNMENTS,
    /** The keyword, such as {@code local}, and its operands. */
    DECLARATION,
    UNSET,
    /** A NAME, and the value if there is one. */
    ASSIGNMENT,
    /** Brackets around one condition. */
    TEST,
    /** An operator with its words. */
    COMPARISON,
    /** Blocks in turn: a condition and its branch, any number of times, and perhaps an else. */
    IF,
    /** The condition and the body. */
    WHILE,
    UNTIL,
    /** A NAME, the values and the body. */
    FOR,
    /** The arithmetic and the body. */
    COUNTING_FOR,
    /** The word, and each CASE_ITEM. */
    CASE,
    /** The patterns and the body. */
    CASE_ITEM,
    /** A NAME and the body. */
    FUNCTION,
    /** A redirection to a file, with the file's word. */
    OUTPUT,
    /** Any other redirection of a file. */
    DESCRIPTOR,
    HERE_STRING,
    /** The marker's place. Its one part is the body, which lies further on. */
    HERE_DOCUMENT,
    /** Text with the quotes and expansions that stand in it. */
    WORD,
    ARRAY,
    ARITHMETIC,
    SINGLE_QUOTED,
    DOUBLE_QUOTED,
    /** A variable's name, with the expansions of its subscript. */
    NAME,
    /** A dollar and a name. */
    VARIABLE,
    /** Braces around a NAME, and then perhaps an OPERATOR and its word. */
    EXPANSION,
    OPERATOR,
    /** The statements of a command substitution. */
    CAPTURE,
    PROCESS,
    /** Text that could not be read. */
    UNREAD
  }

  private static final int MAX_HEIGHT = 300;

  private final Type type;
  private final String source;
  private final int start;
  private final int end;
  private final int height;
  private List<SyntaxNode> parts;
  private @Nullable String text;
  private @Nullable String variable;
  private @Nullable List<SyntaxNode> words;
  private @Nullable List<String> names;
  private @Nullable List<SyntaxNode> commands;

  /** A node that would make the tree too high to walk is UNREAD instead. */
  SyntaxNode(Type type, String source, int start, int end, List<SyntaxNode> parts) {
    int below = 0;
    for (int i = 0; i < parts.size(); i++) {
      below = Math.max(below, parts.get(i).height);
    }
    this.type = below < MAX_HEIGHT ? type : Type.UNREAD;
    this.source = source;
    this.start = start;
    this.end = end;
    this.height = below < MAX_HEIGHT ? below + 1 : 1;
    this.parts = below < MAX_HEIGHT ? List.copyOf(parts) : List.of();
  }

  /** Gives a here-document its body, which is read only once the line has ended. */
  void complete(SyntaxNode body) {
    parts = List.of(body);
  }

  public Type type() {
    return type;
  }

  public boolean is(Type wanted) {
    return type == wanted;
  }

  public String source() {
    return source;
  }

  public int start() {
    return start;
  }

  public int end() {
    return end;
  }

  public List<SyntaxNode> parts() {
    return parts;
  }

  public SyntaxNode part(int index) {
    return parts.get(index);
  }

  public SyntaxNode last() {
    return parts.get(parts.size() - 1);
  }

  public String text() {
    String known = text;
    if (known == null) {
      known = source.substring(start, end);
      // The text of each level of a deep statement would be kept once more.
      text = height <= 2 ? known : null;
    }
    return known;
  }

  public boolean startsWith(String prefix) {
    return prefix.length() <= end - start && source.startsWith(prefix, start);
  }

  /** Returns the start of the text, if it has this form. */
  public Optional<String> startsWith(Pattern form) {
    Matcher matcher = form.matcher(source).region(start, end);
    return matcher.lookingAt() ? Optional.of(matcher.group()) : Optional.empty();
  }

  public boolean isList() {
    return type == Type.AND || type == Type.OR;
  }

  boolean isRedirection() {
    return type == Type.OUTPUT
        || type == Type.DESCRIPTOR
        || type == Type.HERE_STRING
        || type == Type.HERE_DOCUMENT;
  }

  /** Returns a simple command's name and arguments. */
  public List<SyntaxNode> words() {
    List<SyntaxNode> known = words;
    if (known == null) {
      List<SyntaxNode> found = new ArrayList<>(parts.size());
      for (int i = 0; i < parts.size(); i++) {
        if (!part(i).isRedirection() && !part(i).is(Type.ASSIGNMENT)) {
          found.add(part(i));
        }
      }
      known = found.size() == parts.size() ? parts : List.copyOf(found);
      words = known;
    }
    return known;
  }

  /** Returns the variables that this node reads or sets. In arithmetic, any word may be one. */
  public List<String> names() {
    List<String> known = names;
    if (known == null) {
      List<String> found = new ArrayList<>();
      walk(
          node -> {
            if (node.is(Type.NAME) || node.is(Type.VARIABLE)) {
              found.add(node.variable());
            }
          });
      known = List.copyOf(found);
      names = known;
    }
    return known;
  }

  /** Returns the variable that a NAME or a VARIABLE stands for, with no subscript. */
  public String variable() {
    String known = variable;
    if (known == null) {
      String name = is(Type.VARIABLE) ? source.substring(start + 1, end) : text();
      int subscript = name.indexOf('[');
      known = subscript < 0 ? name : name.substring(0, subscript);
      variable = known;
    }
    return known;
  }

  /** Returns the simple commands in this node. */
  public List<SyntaxNode> commands() {
    List<SyntaxNode> known = commands;
    if (known == null) {
      List<SyntaxNode> found = new ArrayList<>();
      walk(
          node -> {
            if (node.is(Type.COMMAND)) {
              found.add(node);
            }
          });
      known = List.copyOf(found);
      commands = known;
    }
    return known;
  }

  /** Whether one of the simple commands in this node has this name. */
  public boolean runs(String program) {
    return commands().stream().anyMatch(command -> command.words().get(0).text().equals(program));
  }

  /** Visits this node and all below it, without entering the functions that it defines. */
  public void walk(Consumer<SyntaxNode> visitor) {
    if (type != Type.FUNCTION) {
      visitor.accept(this);
      for (int i = 0; i < parts.size(); i++) {
        parts.get(i).walk(visitor);
      }
    }
  }
}

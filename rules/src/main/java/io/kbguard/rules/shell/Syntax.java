package io.kbguard.rules.shell;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A node of a parsed shell script, named as in tree-sitter's bash grammar.
 *
 * @param field the role that the node has in its parent, or the empty string
 * @param named false for keywords and punctuation, whose type is their text
 */
record Syntax(
    String type,
    String field,
    boolean named,
    String source,
    int start,
    int end,
    List<Syntax> children) {
  String text() {
    return source.substring(start, end);
  }

  boolean is(String wanted) {
    return type.equals(wanted);
  }

  /** Returns the start of the text, if it has this form. */
  Optional<String> startsWith(Pattern form) {
    Matcher matcher = form.matcher(source).region(start, end);
    return matcher.lookingAt() ? Optional.of(matcher.group()) : Optional.empty();
  }

  /** Whether a keyword or an operator is among the children. */
  boolean joins(String token) {
    return children.stream().anyMatch(child -> child.is(token));
  }

  Syntax as(String role) {
    return new Syntax(type, role, named, source, start, end, children);
  }

  Syntax with(List<Syntax> others) {
    return new Syntax(type, field, named, source, start, end, others);
  }

  /** Returns the variables that this node reads or sets. In arithmetic, any word may be one. */
  Stream<String> names() {
    boolean arithmetic = joins("((");
    return descendants()
        .filter(node -> node.type.endsWith("variable_name") || (node.is("word") && arithmetic))
        .map(Syntax::text);
  }

  /** Returns the children that are neither keywords, punctuation nor comments. */
  List<Syntax> parts() {
    return children.stream().filter(child -> child.named && !child.is("comment")).toList();
  }

  Optional<Syntax> child(String role) {
    return children.stream().filter(child -> child.field.equals(role)).findFirst();
  }

  /** Returns this node and all below it, without entering the functions that it defines. */
  Stream<Syntax> descendants() {
    List<Syntax> all = new ArrayList<>();
    collect(all);
    return all.stream();
  }

  private void collect(List<Syntax> all) {
    if (!is("function_definition")) {
      all.add(this);
      children.forEach(child -> child.collect(all));
    }
  }

  /** Returns a simple command's name and arguments. */
  List<Syntax> words() {
    return children.stream()
        .filter(child -> child.field.equals("name") || child.field.equals("argument"))
        .toList();
  }
}

package io.kbguard.rules.shell;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Regroups lists, pipelines, {@code !} and redirections as a shell binds them. The grammar does
 * not: it reads {@code a | b | c || d} as {@code a | (b | c || d)}, gives {@code !} to the first
 * command alone, and gives a redirection to everything on its left.
 */
final class Precedence {
  private static final Set<String> CHAINS = Set.of("list", "pipeline", "negated_command");
  private static final String REDIRECTED = "redirected_statement";

  private Precedence() {}

  /** Regroups one node, whose children have been regrouped already. */
  static Syntax regroup(Syntax node) {
    if (!CHAINS.contains(node.type()) && !node.is(REDIRECTED)) {
      return node;
    }
    List<Syntax> tokens = tokens(node);
    // What follows a here-document's marker is only the tail of a chain.
    return tokens.isEmpty() || tokens.get(0).type().matches("\\|&?")
        ? node
        : list(tokens).as(node.field());
  }

  /** Returns the operators and their operands, in the order of the text. */
  private static List<Syntax> tokens(Syntax node) {
    if (CHAINS.contains(node.type())) {
      return node.children().stream()
          .filter(child -> !child.is("comment"))
          .flatMap(child -> tokens(child).stream())
          .toList();
    }
    List<Syntax> tokens =
        new ArrayList<>(
            node.is(REDIRECTED)
                ? node.child("body").map(Precedence::tokens).orElse(List.of())
                : List.of());
    if (tokens.isEmpty()) {
      return List.of(node);
    }
    List<Syntax> parts = new ArrayList<>(List.of(tokens.remove(tokens.size() - 1).as("body")));
    List<Syntax> tail = new ArrayList<>();
    for (Syntax redirect : node.children().subList(1, node.children().size())) {
      Map<Boolean, List<Syntax>> piped =
          redirect.children().stream()
              .collect(Collectors.partitioningBy(child -> child.is("pipeline")));
      requireNonNull(piped.get(true)).forEach(rest -> tail.addAll(tokens(rest)));
      parts.add(redirect.with(requireNonNull(piped.get(false))));
    }
    tokens.add(group(REDIRECTED, parts));
    tokens.addAll(tail);
    return tokens;
  }

  private static Syntax list(List<Syntax> tokens) {
    for (int i = tokens.size() - 2; i > 0; i--) {
      Syntax token = tokens.get(i);
      if (token.is("&&") || token.is("||")) {
        Syntax right = pipeline(tokens.subList(i + 1, tokens.size()));
        return group("list", List.of(list(tokens.subList(0, i)), token, right));
      }
    }
    return pipeline(tokens);
  }

  private static Syntax pipeline(List<Syntax> tokens) {
    if (tokens.size() == 1) {
      return tokens.get(0);
    }
    return tokens.get(0).is("!")
        ? group(
            "negated_command", List.of(tokens.get(0), pipeline(tokens.subList(1, tokens.size()))))
        : group("pipeline", tokens);
  }

  private static Syntax group(String type, List<Syntax> children) {
    Syntax first = children.get(0);
    int end = children.stream().mapToInt(Syntax::end).max().orElseThrow();
    return new Syntax(type, "", true, first.source(), first.start(), end, List.copyOf(children));
  }
}

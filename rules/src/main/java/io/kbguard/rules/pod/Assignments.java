package io.kbguard.rules.pod;

import io.kbguard.rules.shell.syntax.SyntaxNode;
import io.kbguard.rules.shell.trace.ScriptRun;
import io.kbguard.rules.shell.trace.Trace;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Finds where the scripts of a trace give a variable its value. */
final class Assignments {
  private static final Set<String> READERS = Set.of("read", "mapfile", "readarray");

  private final String name;
  private final Place use;
  private final Node holder;
  private final List<Place> found = new ArrayList<>();

  private Assignments(String name, Place use, Node holder) {
    this.name = name;
    this.use = use;
    this.holder = holder;
  }

  /** Returns the last assignment above a use in its own script, or else each script's first. */
  static List<Place> of(String name, Place use, Trace trace) {
    List<Place> firsts = new ArrayList<>();
    for (ScriptRun run : trace.runs()) {
      Assignments search = new Assignments(name, use, run.holder());
      search.visit(run.script().parsed().tree());
      Optional<Place> above =
          search.found.stream()
              .filter(place -> place.node().equals(use.node()) && place.start() <= use.start())
              .reduce((first, last) -> last);
      if (above.isPresent()) {
        return List.of(above.get());
      }
      search.found.stream().findFirst().ifPresent(firsts::add);
    }
    return firsts.stream().distinct().toList();
  }

  private void visit(SyntaxNode node) {
    if (node.is(SyntaxNode.Type.FUNCTION) && !holdsUse(node) && declaresLocally(node)) {
      return;
    }
    if (node.is(SyntaxNode.Type.ASSIGNMENT) || node.is(SyntaxNode.Type.FOR)) {
      add(node.part(0));
    } else if (node.is(SyntaxNode.Type.COMMAND) && READERS.stream().anyMatch(node::runs)) {
      node.words().forEach(this::add);
    }
    node.parts().forEach(this::visit);
  }

  private boolean holdsUse(SyntaxNode node) {
    return holder.equals(use.node()) && node.start() <= use.start() && use.start() < node.end();
  }

  private boolean declaresLocally(SyntaxNode node) {
    return (node.is(SyntaxNode.Type.DECLARATION) && node.startsWith("local"))
        ? node.parts().stream()
            .anyMatch(part -> part.text().equals(name) || part.startsWith(name + "="))
        : node.parts().stream().anyMatch(this::declaresLocally);
  }

  private void add(SyntaxNode word) {
    if (word.text().equals(name)) {
      found.add(Place.inText(holder, word.start(), word.end()));
    }
  }
}

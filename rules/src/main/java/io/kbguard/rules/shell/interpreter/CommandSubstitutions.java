package io.kbguard.rules.shell.interpreter;

import io.kbguard.rules.pod.ContainerFiles;
import io.kbguard.rules.shell.syntax.SyntaxNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Traces {@code $(...)}, and gives the text that stands for its output. */
final class CommandSubstitutions {
  private static final int LONGEST = 600;

  private final Tracer tracer;
  private final Map<String, String> environment;
  private List<String> commands = new ArrayList<>();

  CommandSubstitutions(Tracer tracer, Map<String, String> environment) {
    this.tracer = tracer;
    this.environment = environment;
  }

  /** Hears of each command that has been traced. */
  void ran(String command) {
    commands.add(command);
  }

  String capture(SyntaxNode substitution, ShellState shell, StackFrame frame, RequiredStatus need) {
    // Kubernetes fills in $(NAME) before a shell sees it.
    if (substitution.startsWith("$(")
        && substitution.commands().size() == 1
        && substitution.commands().get(0).parts().size() == 1) {
      String value =
          environment.get(
              substitution.source().substring(substitution.start() + 2, substitution.end() - 1));
      if (value != null) {
        return value;
      }
    }
    List<String> outer = commands;
    commands = new ArrayList<>();
    StackFrame inner = frame.spawning(frame.script(), need);
    String folderOutside = shell.resolve(".");
    boolean xtrace = shell.xtrace;
    ControlFlow flow = new ControlFlow(tracer, shell);
    String text =
        tracer
            .log()
            .diverted(
                () -> {
                  substitution.parts().forEach(part -> flow.run(part, inner, need));
                  commands.removeIf(String::isEmpty);
                  return String.join("; ", commands);
                });
    shell.xtrace = xtrace;
    if (!folderOutside.equals(shell.resolve("."))) {
      shell.assign("PWD", folderOutside, false);
    }
    commands = outer;
    return ContainerFiles.folderPrintedBy(text)
        .orElseGet(() -> WordExpansion.bounded(String.join("", "$(", text, ")"), LONGEST));
  }
}

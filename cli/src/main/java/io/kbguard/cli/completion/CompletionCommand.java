package io.kbguard.cli.completion;

import java.util.Locale;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code kbguard completion}. */
@Command(name = "completion", description = "Print the script that completes commands in a shell.")
public final class CompletionCommand implements Runnable {
  enum Shell {
    BASH,
    ZSH,
    FISH;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  @Spec private CommandSpec spec;

  @Parameters(
      arity = "0..1",
      paramLabel = "SHELL",
      description = "One of ${COMPLETION-CANDIDATES}. Default: bash.")
  private Shell shell = Shell.BASH;

  @Override
  public void run() {
    CommandSpec root = spec.root();
    String script =
        switch (shell) {
          case BASH -> AutoComplete.bash(root.name(), root.commandLine());
          case ZSH -> ZshScript.of(CommandWords.of(root));
          case FISH -> FishScript.of(CommandWords.of(root));
        };
    spec.commandLine().getOut().append(script).append('\n').flush();
  }
}

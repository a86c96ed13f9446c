package io.kbguard.cli.completion;

import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes a completion function for zsh. It may be sourced, or saved in a folder of the fpath. */
final class ZshScript {
  private static final String SCRIPT =
      """
      #compdef %1$s

      _%1$s() {
        local curcontext=$curcontext state line
        local -a commands=(
          %2$s
        )
        _arguments -C \\
          %3$s \\
          '1: :->command' '*:: :->arguments' && return
        case $state:$line[1] in
          command:*) _describe command commands ;;
      %4$s  esac
      }

      if [[ $funcstack[1] == _%1$s ]]; then
        _%1$s "$@"
      else
        compdef _%1$s %1$s
      fi\
      """;

  private ZshScript() {}

  static String of(CommandWords root) {
    return SCRIPT.formatted(
        root.name(),
        root.commands().stream()
            .map(command -> quoted(command.name() + ":" + command.summary()))
            .collect(Collectors.joining("\n    ")),
        flags(root).collect(Collectors.joining(" \\\n    ")),
        root.commands().stream().map(ZshScript::branch).collect(Collectors.joining()));
  }

  private static String branch(CommandWords command) {
    Stream<String> operand = command.operand().map(value -> quoted("*" + action(value))).stream();
    return Stream.concat(flags(command), operand)
        .collect(
            Collectors.joining(
                " \\\n        ",
                "    arguments:" + command.name() + ")\n      _arguments \\\n        ",
                " ;;\n"));
  }

  private static Stream<String> flags(CommandWords command) {
    return command.flags().stream()
        .flatMap(flag -> flag.names().stream().map(name -> specification(name, flag)));
  }

  private static String specification(String name, CommandWords.Flag flag) {
    String summary = "[" + escaped(flag.summary()) + "]";
    return quoted(
        flag.value()
            .map(value -> "*" + name + (name.startsWith("--") ? "=" : "") + summary + action(value))
            .orElse(name + summary));
  }

  private static String action(CommandWords.Value value) {
    String offer =
        value.words().isEmpty()
            ? (value.isPath() ? "_files" : " ")
            : "(" + String.join(" ", value.words()) + ")";
    return ":" + escaped(value.label()) + ":" + offer;
  }

  private static String escaped(String text) {
    return text.replaceAll("[\\[\\]:\\\\]", "\\\\$0");
  }

  private static String quoted(String text) {
    return "'" + text.replace("'", "'\\''") + "'";
  }
}

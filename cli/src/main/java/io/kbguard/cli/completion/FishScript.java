package io.kbguard.cli.completion;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Writes the completions for fish. */
final class FishScript {
  private FishScript() {}

  static String of(CommandWords root) {
    String complete = "complete -c " + root.name();
    String chosen = "__" + root.name() + "_runs";
    List<String> lines =
        new ArrayList<>(
            List.of(
                "function " + chosen,
                "    set -l words (commandline -opc)",
                "    test \"$words[2]\" = \"$argv[1]\"",
                "end",
                complete + " -f"));
    String atStart = complete + " -n " + chosen;
    root.flags().forEach(flag -> lines.add(atStart + flag(flag)));
    for (CommandWords command : root.commands()) {
      String within = complete + " -n " + quoted(chosen + " " + command.name());
      lines.add(atStart + " -a " + command.name() + " -d " + quoted(command.summary()));
      command.flags().forEach(flag -> lines.add(within + flag(flag)));
      command.operand().ifPresent(value -> lines.add(within + offer(value)));
    }
    return String.join("\n", lines);
  }

  private static String flag(CommandWords.Flag flag) {
    return flag.names().stream()
            .map(
                name ->
                    name.startsWith("--") ? " -l " + name.substring(2) : " -s " + name.substring(1))
            .collect(Collectors.joining())
        + flag.value().map(value -> " -r" + offer(value)).orElse("")
        + " -d "
        + quoted(flag.summary());
  }

  private static String offer(CommandWords.Value value) {
    if (value.words().isEmpty()) {
      return value.isPath() ? " -F" : " -f";
    }
    return " -f -a " + quoted(String.join(" ", value.words()));
  }

  private static String quoted(String text) {
    return "'" + text.replaceAll("['\\\\]", "\\\\$0") + "'";
  }
}

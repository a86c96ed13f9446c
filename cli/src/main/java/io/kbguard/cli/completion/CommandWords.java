package io.kbguard.cli.completion;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * What a shell can offer for a command.
 *
 * @param operand what stands among the flags, if the command takes anything there
 */
record CommandWords(
    String name,
    String summary,
    List<Flag> flags,
    Optional<Value> operand,
    List<CommandWords> commands) {
  private static final Pattern PATH_LABEL = Pattern.compile("PATH|FILE|DIR");

  /** An option, with its value unless it is a switch. */
  record Flag(List<String> names, String summary, Optional<Value> value) {}

  /** A value, which is one of some words, or a path, or any text. */
  record Value(String label, List<String> words, boolean isPath) {}

  static CommandWords of(CommandSpec command) {
    return new CommandWords(
        command.name(),
        firstSentence(command.usageMessage().description()),
        command.options().stream()
            .filter(option -> !option.hidden())
            .map(CommandWords::flag)
            .toList(),
        command.positionalParameters().stream().findFirst().map(operand -> value(operand, command)),
        command.subcommands().values().stream()
            .map(CommandLine::getCommandSpec)
            .filter(each -> !each.usageMessage().hidden())
            .map(CommandWords::of)
            .toList());
  }

  private static Flag flag(OptionSpec option) {
    return new Flag(
        List.of(option.names()),
        firstSentence(option.description()),
        Optional.of(value(option, option.command())).filter(any -> option.arity().max() > 0));
  }

  private static Value value(ArgSpec argument, CommandSpec command) {
    List<String> words = new ArrayList<>();
    if (command.helpCommand() && argument.isPositional()) {
      words.addAll(command.parent().subcommands().keySet());
    } else if (argument.completionCandidates() != null && !argument.typeInfo().isMap()) {
      argument.completionCandidates().forEach(words::add);
    }
    boolean isPath =
        List.of(argument.auxiliaryTypes()).equals(List.of(Path.class))
            || PATH_LABEL.matcher(argument.paramLabel()).matches();
    return new Value(argument.paramLabel(), words, isPath);
  }

  private static String firstSentence(String[] description) {
    return String.join(" ", description)
        .replace("%n", " ")
        .strip()
        .replaceFirst("(?s)\\.(?:\\s.*)?$", "");
  }
}

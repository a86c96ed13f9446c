package io.kbguard.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kbguard.cli.audit.AuditCommand;
import io.kbguard.cli.check.CheckCommand;
import io.kbguard.cli.demo.DemoCommand;
import io.kbguard.cli.join.ChooseCommand;
import io.kbguard.cli.join.InjectCommand;
import io.kbguard.cli.join.JoinCommand;
import io.kbguard.cli.join.PermitCommand;
import io.kbguard.cli.lint.ExplainCommand;
import io.kbguard.cli.lint.LintCommand;
import io.kbguard.cli.lint.RulesCommand;
import io.kbguard.cli.lsp.LspCommand;
import io.kbguard.cli.options.Durations;
import io.kbguard.cli.serve.ServeCommand;
import io.kbguard.cli.serve.UninstallCheckCommand;
import io.kbguard.rules.Printable;
import io.kbguard.rules.model.Target;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;

/** The {@code kbguard} command. */
@Command(
    name = "kbguard",
    description = "Checks KubeBlocks addons, and protects the ensembles that they run.",
    mixinStandardHelpOptions = true,
    scope = CommandLine.ScopeType.INHERIT,
    versionProvider = Version.class,
    usageHelpAutoWidth = false,
    usageHelpWidth = 100,
    exitCodeOnExecutionException = ExitStatus.COULD_NOT)
public final class Main {
  private static final List<Class<?>> COMMANDS =
      List.of(
          LintCommand.class,
          LspCommand.class,
          RulesCommand.class,
          ExplainCommand.class,
          InjectCommand.class,
          JoinCommand.class,
          PermitCommand.class,
          ChooseCommand.class,
          CheckCommand.class,
          AuditCommand.class,
          DemoCommand.class,
          ServeCommand.class,
          UninstallCheckCommand.class);

  private Main() {}

  public static void main(String[] arguments) {
    // Libraries log through SLF4J. Only the server wants that, and it sets Logback up itself.
    if (!List.of(arguments).contains("serve")) {
      System.setProperty("slf4j.provider", "org.slf4j.helpers.NOP_FallbackServiceProvider");
      System.setProperty("slf4j.internal.verbosity", "ERROR");
    }
    int status;
    try {
      status = commandLine(arguments).execute(arguments);
    } catch (VirtualMachineError | LinkageError e) {
      // Left to the JVM, this would exit with 1, which means "findings".
      System.err.println("kbguard: could not finish: " + e);
      status = ExitStatus.COULD_NOT;
    }
    System.exit(status);
  }

  /** Sets up only the command that is named, if one is, so that it loads no other's classes. */
  static CommandLine commandLine(String... arguments) {
    CommandLine root = new CommandLine(new Main());
    String name = arguments.length == 0 ? "" : arguments[0];
    List<Class<?>> named =
        COMMANDS.stream()
            .filter(each -> each.getAnnotation(Command.class).name().equals(name))
            .toList();
    // Only a CommandLine of its own adds the options that engines declare for a command.
    (named.isEmpty() ? COMMANDS : named).forEach(each -> root.addSubcommand(new CommandLine(each)));
    root.addSubcommand(CommandLine.HelpCommand.class);
    root.addSubcommand("completion", new AutoComplete.GenerateCompletion());
    return root.setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false)
        .registerConverter(Target.class, Main::target)
        .registerConverter(Duration.class, Durations::parse)
        .setOut(new PrintWriter(System.out, false, UTF_8))
        .setParameterExceptionHandler(Main::misuse)
        .setExecutionExceptionHandler(Main::fault);
  }

  private static Target target(String text) {
    try {
      return Target.parse(text);
    } catch (IllegalArgumentException e) {
      throw new CommandLine.TypeConversionException(e.getMessage());
    }
  }

  private static int misuse(ParameterException problem, String[] arguments) {
    CommandLine command = problem.getCommandLine();
    if (arguments.length == 0) {
      command.usage(command.getErr());
      return ExitStatus.COULD_NOT;
    }
    command.getErr().println("kbguard: " + problem.getMessage());
    CommandLine.UnmatchedArgumentException.printSuggestions(problem, command.getErr());
    command.getErr().println("See: " + command.getCommandSpec().qualifiedName() + " --help");
    return ExitStatus.COULD_NOT;
  }

  private static int fault(Exception fault, CommandLine command, CommandLine.ParseResult parsed) {
    if (fault instanceof RuntimeException) {
      command.getErr().println("kbguard: internal error; please report it with this trace");
      fault.printStackTrace(command.getErr());
    } else {
      command.getErr().println("kbguard: " + Printable.line(String.valueOf(fault.getMessage())));
    }
    command.getErr().flush();
    return ExitStatus.COULD_NOT;
  }
}

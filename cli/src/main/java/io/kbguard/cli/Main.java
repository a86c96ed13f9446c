package io.kbguard.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kbguard.rules.Printable;
import io.kbguard.rules.model.Target;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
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
    versionProvider = Main.Version.class,
    usageHelpAutoWidth = false,
    usageHelpWidth = 100,
    exitCodeOnExecutionException = Main.COULD_NOT)
public final class Main {
  /** The exit code of a command that could not do its job. */
  static final int COULD_NOT = 2;

  private Main() {}

  public static void main(String[] arguments) {
    // Libraries log through SLF4J. Only the server wants that, and it sets Logback up itself.
    if (!List.of(arguments).contains("serve")) {
      System.setProperty("slf4j.provider", "org.slf4j.helpers.NOP_FallbackServiceProvider");
      System.setProperty("slf4j.internal.verbosity", "ERROR");
    }
    // picocli would search every jar for Groovy, and set up converters that no option uses.
    System.setProperty("picocli.disable.closures", "true");
    System.setProperty("picocli.converters.excludes", "java.sql.*,java.time.*");
    int status;
    try {
      status = commandLine(arguments).execute(arguments);
    } catch (VirtualMachineError | LinkageError e) {
      // Left to the JVM, this would exit with 1, which means "findings".
      System.err.println("kbguard: could not finish: " + e);
      status = COULD_NOT;
    }
    System.exit(status);
  }

  static String version() {
    return Objects.requireNonNullElse(
        Main.class.getPackage().getImplementationVersion(), "unpackaged");
  }

  /** Reading a command's options takes time, so those that run most often are set up alone. */
  static CommandLine commandLine(String... arguments) {
    CommandLine root = new CommandLine(new Main());
    switch (arguments.length == 0 ? "" : arguments[0]) {
      case "lint" -> root.addSubcommand(LintCommand.class);
      case "join" -> root.addSubcommand(new CommandLine(JoinCommand.class));
      case "serve" -> root.addSubcommand(ServeCommand.class);
      default -> {
        Stream.of(
                LintCommand.class,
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
                UninstallCheckCommand.class,
                CommandLine.HelpCommand.class)
            // Only a CommandLine of its own adds the options that engines declare for a command.
            .map(CommandLine::new)
            .forEach(root::addSubcommand);
        root.addSubcommand("completion", new AutoComplete.GenerateCompletion());
      }
    }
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
      return COULD_NOT;
    }
    command.getErr().println("kbguard: " + problem.getMessage());
    CommandLine.UnmatchedArgumentException.printSuggestions(problem, command.getErr());
    command.getErr().println("See: " + command.getCommandSpec().qualifiedName() + " --help");
    return COULD_NOT;
  }

  private static int fault(Exception fault, CommandLine command, CommandLine.ParseResult parsed) {
    if (fault instanceof RuntimeException) {
      command.getErr().println("kbguard: internal error; please report it with this trace");
      fault.printStackTrace(command.getErr());
    } else {
      command.getErr().println("kbguard: " + Printable.line(String.valueOf(fault.getMessage())));
    }
    command.getErr().flush();
    return COULD_NOT;
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"kbguard " + version()};
    }
  }
}

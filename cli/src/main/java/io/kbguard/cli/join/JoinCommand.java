package io.kbguard.cli.join;

import io.kbguard.cli.ExitStatus;
import io.kbguard.ensemble.join.FormatVersion;
import io.kbguard.ensemble.join.JoinEngine;
import io.kbguard.ensemble.join.JoinException;
import io.kbguard.ensemble.join.JoinOption;
import io.kbguard.ensemble.join.JoinProgress;
import io.kbguard.ensemble.join.JoinRequest;
import io.kbguard.ensemble.join.VolumeFiles;
import io.kbguard.rules.Printable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Security;
import java.time.Instant;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/**
 * {@code kbguard join}. Injected definitions store these options for good, so none may ever change
 * its meaning.
 */
@Command(
    name = "join",
    description =
        "Prepare a member's volume before its engine starts. This runs in the injected init"
            + " container.",
    sortOptions = false,
    modelTransformer = JoinCommand.JoinEngineOptions.class)
public final class JoinCommand implements Callable<Integer> {
  /** The values of {@code --engine}, and the options that each of them adds. */
  static final class JoinEngineOptions implements Iterable<String>, IModelTransformer {
    @Override
    public Iterator<String> iterator() {
      return JoinEngine.ALL.all().stream().map(JoinEngine::id).iterator();
    }

    @Override
    public CommandSpec transform(CommandSpec spec) {
      for (JoinEngine engine : JoinEngine.ALL.all()) {
        for (JoinOption<?> option : engine.options()) {
          if (spec.findOption(option.name()) == null) {
            spec.addOption(
                OptionSpec.builder(option.name())
                    .type(option.repeatable() ? List.class : option.type())
                    .auxiliaryTypes(option.type())
                    .paramLabel(option.label())
                    .description(engine.id() + ": " + option.description())
                    .build());
          }
        }
      }
      return spec;
    }
  }

  @Spec private CommandSpec spec;

  @Option(
      names = "--engine",
      required = true,
      paramLabel = "ENGINE",
      completionCandidates = JoinEngineOptions.class,
      description = "One of: ${COMPLETION-CANDIDATES}.")
  private String engineName = "";

  @Option(names = "--pod", required = true, paramLabel = "NAME", description = "This pod's name.")
  private String podName = "";

  @Option(
      names = "--peers-var",
      paramLabel = "NAME",
      description = "The variable that lists the pods' DNS names.")
  private String peersVariable = "";

  @Option(
      names = "--permit",
      paramLabel = "FILE",
      description = "The file that names the founders. Default: ${DEFAULT-VALUE}.")
  private Path permit = Path.of("/etc/kbguard/founders");

  @Option(
      names = "--config-file",
      required = true,
      paramLabel = "FILE",
      description = "The engine's config file.")
  private Path config = Path.of("");

  @Option(
      names = "--home",
      required = true,
      paramLabel = "DIR",
      description = "The step's own folder on the data volume; under another operator, the volume.")
  private Path home = Path.of("");

  @Option(
      names = "--tls-files",
      paramLabel = "CA,CERT,KEY",
      split = ",",
      hideParamSyntax = true,
      description = "The PEM files of the Component's TLS Secret.")
  private List<Path> tlsFiles = List.of();

  @Option(
      names = "--termination-log",
      paramLabel = "FILE",
      description = "Where a failure is written too. Default: ${DEFAULT-VALUE}.")
  private Path terminationLog = Path.of("/dev/termination-log");

  @Option(
      names = FormatVersion.OPTION,
      paramLabel = "N",
      description = "The version of these options. Only 1 is known, which is the default.")
  private String formatVersion = "";

  @Override
  public Integer call() throws InterruptedException {
    JoinEngine engine = engine();
    // The JVM would remember for 10 s that a peer had no address, and for 30 s its old one.
    Security.setProperty("networkaddress.cache.ttl", "1");
    Security.setProperty("networkaddress.cache.negative.ttl", "0");
    try {
      FormatVersion.require(formatVersion, engine.ownFolder(home));
      say(engine.step(request(engine)).run());
      return 0;
    } catch (JoinException e) {
      return fail(String.valueOf(e.getMessage()));
    } catch (IOException e) {
      return fail(VolumeFiles.reason(e));
    }
  }

  private JoinEngine engine() {
    return JoinEngine.ALL
        .find(engineName)
        .orElseThrow(
            () ->
                new ParameterException(
                    spec.commandLine(),
                    "--engine: '%s' is none of %s"
                        .formatted(engineName, String.join(", ", new JoinEngineOptions()))));
  }

  private JoinRequest request(JoinEngine engine) {
    Map<String, List<?>> given = new HashMap<>();
    for (JoinOption<?> option : engine.options()) {
      OptionSpec matched = spec.commandLine().getParseResult().matchedOption(option.name());
      if (matched != null) {
        Object value = matched.getValue();
        given.put(option.name(), value instanceof List<?> values ? values : List.of(value));
      }
    }
    return new JoinRequest(
        podName,
        peersVariable,
        permit,
        config,
        home,
        tlsFiles,
        given,
        name -> System.getenv().getOrDefault(name, ""),
        new PrintedProgress());
  }

  private void say(String text) {
    spec.commandLine().getOut().append("kbguard join: " + Printable.line(text) + "\n").flush();
  }

  private int fail(String cause) {
    String line = "kbguard join: failed: " + Printable.line(cause) + "\n";
    spec.commandLine().getErr().append(line).flush();
    try {
      if (Files.isWritable(terminationLog)) {
        Files.writeString(terminationLog, line);
      }
    } catch (IOException e) {
      say("could not write " + terminationLog + ": " + VolumeFiles.reason(e));
    }
    return ExitStatus.COULD_NOT;
  }

  /** Says what the step waits for when that changes, and once a minute while it does not. */
  private final class PrintedProgress implements JoinProgress {
    private String said = "";
    private Instant repeat = Instant.MIN;

    @Override
    public void waiting(String reason) throws InterruptedException {
      if (!reason.equals(said) || Instant.now().isAfter(repeat)) {
        say("waiting: " + reason);
        said = reason;
        repeat = Instant.now().plusSeconds(60);
      }
      TimeUnit.SECONDS.sleep(1);
    }
  }
}

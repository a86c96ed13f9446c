package io.kbguard.cli;

import static java.util.Objects.requireNonNull;

import io.kbguard.linter.CrdFolder;
import io.kbguard.linter.InputException;
import io.kbguard.linter.Linter;
import io.kbguard.linter.Report;
import io.kbguard.linter.chart.EmbeddedHelm;
import io.kbguard.linter.chart.Helm;
import io.kbguard.linter.chart.InstalledHelm;
import io.kbguard.linter.chart.Values;
import io.kbguard.linter.report.JsonReport;
import io.kbguard.linter.report.TextReport;
import io.kbguard.linter.source.SourceFile;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.schema.Schemas;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code kbguard lint}. */
@Command(
    name = "lint",
    description = "Check addon charts and manifests.",
    sortOptions = false,
    footer = "%nExit status: 0 no error; 1 at least one error; 2 something could not be checked.")
final class LintCommand implements Callable<Integer> {
  enum Format {
    TEXT,
    JSON
  }

  enum Colour {
    AUTO,
    ALWAYS,
    NEVER
  }

  @Spec private CommandSpec spec;

  @Parameters(
      paramLabel = "PATH",
      description =
          "A chart, a folder of charts or manifests, a .tgz, a manifest, or - for standard input."
              + " Default: the current folder.")
  private List<String> paths = List.of();

  @Option(names = "--format", paramLabel = "FORMAT", description = "text (the default) or json.")
  private Format format = Format.TEXT;

  @Option(
      names = "--kubeblocks",
      paramLabel = "VERSION",
      description = "A line (1.0, 1.1, 1.2) or an exact release. Default: each chart's own line.")
  private @Nullable Target target;

  @Option(
      names = "--crds",
      paramLabel = "DIR",
      description = "Take the schemas from the KubeBlocks CRDs in this folder.")
  private @Nullable Path crds;

  @Option(
      names = {"-f", "--values"},
      paramLabel = "FILE",
      description = "A values file, as for Helm. May be repeated.")
  private List<Path> valueFiles = List.of();

  @Option(
      names = "--set",
      paramLabel = "KEY=VALUE",
      description = "Values, as for Helm. May be repeated.")
  private List<String> assignments = List.of();

  @Option(
      names = "--helm",
      paramLabel = "PATH",
      description = "Render with this helm program, not the embedded one.")
  private @Nullable String helm;

  @Option(
      names = "--color",
      paramLabel = "WHEN",
      description = "auto (the default), always or never.")
  private Colour colour = Colour.AUTO;

  @Option(names = "--no-cache", description = "Neither read nor write the cache folder.")
  private boolean noCache;

  @Override
  public Integer call() {
    Report report = lint();
    PrintWriter out = spec.commandLine().getOut();
    if (format == Format.JSON) {
      JsonReport.write(report, out);
    } else {
      new TextReport(
              out, colour == Colour.ALWAYS || (colour == Colour.AUTO && Terminal.wantsColour()))
          .write(report);
    }
    out.flush();
    return report.exitCode();
  }

  private Report lint() {
    // Charts are rendered there, and the native parsers are unpacked there.
    Path temporary = Path.of(System.getProperty("java.io.tmpdir"));
    if (!Files.isWritable(temporary)) {
      return failure(temporary, "the folder for temporary files cannot be written; set TMPDIR");
    }
    List<SourceFile> values = new ArrayList<>();
    for (Path file : valueFiles) {
      try {
        boolean piped = file.toString().equals("-");
        values.add(
            SourceFile.decode(
                file.toString(), piped ? System.in.readAllBytes() : Files.readAllBytes(file)));
      } catch (IOException e) {
        return failure(file, "-f: " + InputException.of(e).getMessage());
      }
    }
    Schemas schemas;
    try {
      schemas = crds == null ? Schemas.shipped() : CrdFolder.read(crds);
    } catch (InputException e) {
      return failure(requireNonNull(crds), "--crds: " + e.getMessage());
    }
    Helm renderer = helm == null ? new EmbeddedHelm(cacheFolder()) : new InstalledHelm(helm);
    Linter linter =
        new Linter(schemas, renderer, new Values(values, assignments), Optional.ofNullable(target));
    try (ProgressLine progress = new ProgressLine(spec.commandLine().getErr())) {
      return linter.lint(paths.isEmpty() ? List.of(".") : paths, System.in, progress);
    }
  }

  private static Report failure(Path path, String message) {
    return new Report(List.of(), List.of(new Report.Failure(path.toString(), message)), 0, 0);
  }

  private Optional<Path> cacheFolder() {
    String base = Objects.requireNonNullElse(System.getenv("XDG_CACHE_HOME"), "");
    String home =
        Objects.requireNonNullElse(System.getenv("HOME"), System.getProperty("user.home"));
    Path folder = (base.isEmpty() ? Path.of(home, ".cache") : Path.of(base)).resolve("kbguard");
    return noCache || !folder.isAbsolute() ? Optional.empty() : Optional.of(folder);
  }
}

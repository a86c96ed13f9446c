package io.kbguard.linter;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kbguard.linter.config.Project;
import io.kbguard.linter.helm.EmbeddedHelm;
import io.kbguard.linter.helm.Helm;
import io.kbguard.linter.helm.HelmValues;
import io.kbguard.linter.report.LintReport;
import io.kbguard.linter.source.Snippet;
import io.kbguard.rules.cel.CustomRule;
import io.kbguard.rules.schema.Schemas;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;

/** A folder of a test's own files. In their text, {@code »} marks where a finding belongs. */
final class Workspace {
  static final Helm HELM = new EmbeddedHelm();

  private static final LintOptions DEFAULTS =
      options(Schemas.shipped(), HELM, HelmValues.NONE, List.of());
  private static final String MARK = "»";

  private final Path root;
  private final List<String> marks = new ArrayList<>();

  Workspace(Path root) {
    this.root = root;
  }

  /** Returns a definition whose only possible defect is its {@code preCondition}. */
  static String definition(String name, String preCondition) {
    return """
    apiVersion: apps.kubeblocks.io/v1
    kind: ComponentDefinition
    metadata:
      name: %s
    spec:
      runtime:
        containers:
          - name: db
            image: db:1
      lifecycleActions:
        postProvision:
          preCondition: %s
          exec:
            command: ["true"]
    """
        .formatted(name, preCondition);
  }

  Path path(String name) {
    return root.resolve(name);
  }

  Workspace file(String name, String text) {
    List<String> lines = text.lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      if (lines.get(i).contains(MARK)) {
        marks.add(name + ":" + (i + 1) + ":" + (lines.get(i).indexOf(MARK) + 1));
      }
    }
    return file(name, text.replace(MARK, "").getBytes(UTF_8));
  }

  Workspace file(String name, byte[] content) {
    try {
      Files.createDirectories(path(name).getParent());
      Files.write(path(name), content);
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Writes a {@code Chart.yaml}, with any further lines. */
  Workspace chart(String folder, String... lines) {
    return file(
        folder + "/Chart.yaml",
        "apiVersion: v2\nname: %s\nversion: 1.0.0\n%s\n"
            .formatted(Path.of(folder).getFileName(), String.join("\n", lines)));
  }

  /** Writes a chart of one definition. */
  Workspace addon(String folder, String preCondition) {
    return chart(folder).file(folder + "/templates/cmpd.yaml", definition("db", preCondition));
  }

  /** Packages a chart's folder. */
  Workspace pack(String folder, String archive) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (TarArchiveOutputStream tar = new TarArchiveOutputStream(new GZIPOutputStream(bytes));
        Stream<Path> files = Files.walk(path(folder))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        tar.putArchiveEntry(
            new TarArchiveEntry(file, path(folder).getParent().relativize(file).toString()));
        Files.copy(file, tar);
        tar.closeArchiveEntry();
      }
    }
    return file(archive, bytes.toByteArray());
  }

  /** Returns each mark as {@code file:line:column}. */
  List<String> marks() {
    return marks;
  }

  String show(Snippet at) {
    return relative(at.path()) + ":" + at.line() + ":" + at.column();
  }

  String relative(String text) {
    return text.replace(root + "/", "");
  }

  List<String> places(LintReport report) {
    return report.diagnostics().stream().map(entry -> show(entry.location())).toList();
  }

  List<String> failures(LintReport report) {
    return report.failures().stream()
        .map(failure -> relative(failure.path() + ": " + failure.message()))
        .toList();
  }

  LintReport lint(String... names) {
    return lint(HelmValues.NONE, names);
  }

  LintReport lint(HelmValues values, String... names) {
    return lint(options(Schemas.shipped(), HELM, values, List.of()), names);
  }

  LintReport lint(LintOptions options, String... names) {
    List<String> paths = Stream.of(names).map(name -> path(name).toString()).toList();
    return lint(options, paths, Optional.empty(), InputStream.nullInputStream());
  }

  /** Checks the whole folder, which is a Git repository, for what is new since a revision. */
  LintReport lintSince(String revision) {
    return lint(
        DEFAULTS, List.of(root.toString()), Optional.of(revision), InputStream.nullInputStream());
  }

  static LintReport lintInput(byte[] input) {
    return lint(DEFAULTS, List.of("-"), Optional.empty(), new ByteArrayInputStream(input));
  }

  static LintOptions options(
      Schemas schemas, Helm helm, HelmValues values, List<CustomRule> rules) {
    return new LintOptions(
        schemas,
        helm,
        values,
        Optional.empty(),
        rules,
        rule -> false,
        Optional.empty(),
        LocalDate.EPOCH);
  }

  /** Makes the same calls as the command. */
  private static LintReport lint(
      LintOptions options, List<String> paths, Optional<String> since, InputStream in) {
    try {
      Project project = Project.around(Path.of(paths.get(0)), Optional.empty(), Optional.empty());
      LintRequest request =
          new LintRequest(paths, List.of(), since, Optional.empty(), project.config().failOn());
      return new Linter(options, project, request, ProgressListener.NONE).lint(in);
    } catch (InputException e) {
      return LintReport.of(e);
    }
  }
}

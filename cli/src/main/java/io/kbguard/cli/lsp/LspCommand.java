package io.kbguard.cli.lsp;

import io.kbguard.cli.lint.InputOptions;
import io.kbguard.cli.lint.ProjectOptions;
import io.kbguard.linter.Analysis;
import io.kbguard.linter.InputException;
import io.kbguard.linter.LintOptions;
import io.kbguard.linter.LintRequest;
import io.kbguard.linter.Linter;
import io.kbguard.linter.ProgressListener;
import io.kbguard.linter.cache.SessionCache;
import io.kbguard.linter.config.Config;
import io.kbguard.linter.config.Project;
import io.kbguard.linter.files.FileBoundary;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code kbguard lsp}. */
@Command(
    name = "lsp",
    description = "Serve the findings of lint to an editor, on standard input and output.",
    sortOptions = false)
public final class LspCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;
  @Mixin private InputOptions inputs;
  @Mixin private ProjectOptions projects;

  @Option(names = "--stdio", hidden = true, description = "Many clients pass this.")
  @SuppressWarnings("unused")
  private boolean stdio;

  @Override
  public Integer call() {
    inputs.requireRereadableValues(spec.commandLine());
    OutputStream protocol = System.out;
    System.setOut(System.err);

    try (KbguardLanguageServer server = new KbguardLanguageServer(this::analyse)) {
      return server.serve(System.in, protocol);
    }
  }

  private Analysis analyse(Path input, Map<Path, byte[]> unsaved, SessionCache session)
      throws InputException {
    List<String> paths = List.of(input.toString());
    Project saved = projects.project(paths);
    FileBoundary view = saved.boundary().with(unsaved);
    Optional<Path> settings = saved.config().file();
    Project project =
        new Project(
            saved.root(),
            view,
            settings.isEmpty() ? saved.config() : Config.read(settings.get(), saved.root(), view));
    LintRequest request =
        new LintRequest(
            paths,
            inputs.addons(),
            Optional.empty(),
            projects.baseline(project, false),
            project.config().failOn());
    LintOptions options = inputs.options(project, Optional.empty());
    return new Linter(options, project, request, ProgressListener.NONE, Optional.of(session))
        .analyse(InputStream.nullInputStream());
  }
}

package io.kbguard.cli.lint;

import io.kbguard.linter.InputException;
import io.kbguard.linter.config.Project;
import io.kbguard.linter.config.RuleFiles;
import io.kbguard.linter.files.FileBoundary;
import io.kbguard.rules.Rule;
import io.kbguard.rules.cel.CustomRule;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The option that adds a team's own rules. */
@Command
public final class RuleOptions {
  @Option(
      names = "--custom-rules",
      paramLabel = "PATH",
      description = "A file of your own rules in CEL, or a folder of such files. May be repeated.")
  private List<Path> paths = List.of();

  List<Path> paths() {
    return paths;
  }

  /** Returns the rules that the command line names. */
  public List<Rule> rules() throws IOException {
    try {
      return List.copyOf(RuleFiles.read(paths, FileBoundary.REPOSITORIES));
    } catch (InputException e) {
      throw new IOException("--custom-rules: " + e.path() + ": " + e.getMessage(), e);
    }
  }

  /** Returns those, and the rules that a project's settings name. */
  public List<CustomRule> rules(Project project) throws InputException {
    return RuleFiles.read(
        Stream.concat(project.config().customRules().stream(), paths.stream()).toList(),
        project.boundary());
  }

  /** The same, for the project around the current folder. */
  List<CustomRule> rulesHere() throws IOException {
    try {
      return rules(Project.around(Path.of("."), Optional.empty(), Optional.empty()));
    } catch (InputException e) {
      throw new IOException(e.path() + ": " + e.getMessage(), e);
    }
  }
}

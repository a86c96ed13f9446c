package io.kbguard.linter.git;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kbguard.linter.InputException;
import io.kbguard.linter.files.TemporaryFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads commits with the user's {@code git}. Its commands here run no hook and no filter. */
record Git(Path repository) {
  /** A file of a commit. */
  record Blob(String path, String id, boolean isLink) {}

  /** Returns the commit from which the work tree's branch left a revision. */
  String forkPoint(String revision) throws InputException {
    String commit =
        ask("rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}")
            .map(String::strip)
            .filter(id -> id.matches("[0-9a-f]{40,64}"))
            .orElseThrow(
                () ->
                    new InputException(
                        "Git knows no commit `" + revision + "`; in CI, fetch the whole history"));
    return ask("merge-base", commit, "HEAD")
        .map(String::strip)
        .orElseThrow(
            () ->
                new InputException(
                    "`" + revision + "` and HEAD share no commit; in CI, fetch the whole history"));
  }

  List<Blob> files(String commit) throws InputException {
    return Stream.of(ask("ls-tree", "-r", "-z", "--full-tree", commit).orElse("").split("\0"))
        .map(line -> line.split("[ \t]", 4))
        .filter(fields -> fields.length == 4 && fields[1].equals("blob"))
        .map(fields -> new Blob(fields[3], fields[2], fields[0].equals("120000")))
        .toList();
  }

  /** Returns nothing if Git fails without a word, as it does when the answer is "none". */
  private Optional<String> ask(String... arguments) throws InputException {
    try (TemporaryFolder temporary = new TemporaryFolder()) {
      Optional<Path> output = run(temporary, "", arguments);
      return output.isEmpty()
          ? Optional.empty()
          : Optional.of(new String(Files.readAllBytes(output.get()), UTF_8));
    } catch (IOException e) {
      throw new InputException("cannot run git: " + e.getMessage());
    }
  }

  /** Runs a command, and returns the file that holds its output. */
  Optional<Path> run(TemporaryFolder temporary, String input, String... arguments)
      throws IOException, InputException {
    Path out = temporary.path().resolve("stdout");
    Path errors = temporary.path().resolve("stderr");
    ProcessBuilder builder =
        new ProcessBuilder(
                Stream.concat(Stream.of("git", "-C", repository.toString()), Stream.of(arguments))
                    .toList())
            .redirectInput(Files.writeString(temporary.path().resolve("stdin"), input).toFile())
            .redirectOutput(out.toFile())
            .redirectError(errors.toFile());
    // A hook is started with these, and they may be relative to another folder.
    builder.environment().keySet().removeAll(List.of("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"));
    if (builder.start().onExit().join().exitValue() == 0) {
      return Optional.of(out);
    }
    String complaint = new String(Files.readAllBytes(errors), UTF_8).strip();
    if (!complaint.isEmpty()) {
      throw new InputException("git " + arguments[0] + ": " + complaint);
    }
    return Optional.empty();
  }
}

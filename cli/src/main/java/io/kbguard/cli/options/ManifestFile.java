package io.kbguard.cli.options;

import io.kbguard.linter.InputException;
import io.kbguard.linter.source.SourceFile;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.tree.Documents;
import io.kbguard.rules.tree.SyntaxException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Reads the objects in a file that a command is given, or with {@code -} in standard input. */
public final class ManifestFile {
  private ManifestFile() {}

  public static List<Resource> read(String file) throws InputException {
    try {
      if (Files.isDirectory(Path.of(file))) {
        throw new InputException(
            "it is a folder; for a chart, pipe in `helm template CHART`, and name the file -");
      }
      byte[] bytes =
          file.equals("-") ? System.in.readAllBytes() : Files.readAllBytes(Path.of(file));
      List<Resource> resources = Resource.in(Documents.read(SourceFile.decode(file, bytes).text()));
      if (resources.isEmpty() || resources.stream().anyMatch(each -> each.kindName().isEmpty())) {
        throw new InputException(
            resources.isEmpty() ? "there is no object in it" : "a document has no `kind`");
      }
      return resources;
    } catch (IOException e) {
      throw new InputException(file + ": " + InputException.of(e).getMessage());
    } catch (SyntaxException | InputException e) {
      throw new InputException(file + ": " + e.getMessage());
    }
  }
}

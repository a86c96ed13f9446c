package io.kbguard.linter.git;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kbguard.linter.InputException;
import io.kbguard.linter.files.FileBoundary;
import io.kbguard.linter.files.TemporaryFolder;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.io.IOUtils;

/** What a commit holds of charts and manifests, in a temporary folder. */
final class Checkout {
  private static final Pattern LOADED = Pattern.compile("(?is).*\\.(ya?ml|json|tgz|tar\\.gz)");

  private Checkout() {}

  /** Writes the files into an empty folder. {@code named} are wanted whatever their names. */
  static void write(Git git, String commit, Set<String> named, Path folder) throws InputException {
    List<Git.Blob> blobs = needed(git.files(commit), named);
    String ids = blobs.stream().map(blob -> blob.id() + "\n").collect(Collectors.joining());
    FileBoundary boundary = FileBoundary.within(folder);
    Set<Path> folders = new HashSet<>();
    try (TemporaryFolder temporary = new TemporaryFolder();
        InputStream in =
            new BufferedInputStream(
                Files.newInputStream(
                    git.run(temporary, ids, "cat-file", "--batch")
                        .orElseThrow(() -> new IOException("git cat-file failed"))))) {
      for (Git.Blob blob : blobs) {
        int size = sizeOfNext(in, blob);
        Path file = folder.resolve(blob.path());
        // A file is made only where there is none, so it is enough to check its folder.
        if (folders.add(file.resolveSibling(""))) {
          boundary.require(file.resolveSibling(""));
          Files.createDirectories(file.resolveSibling(""));
        }
        if (blob.isLink()) {
          Files.createSymbolicLink(file, Path.of(new String(in.readNBytes(size), UTF_8)));
        } else {
          try (OutputStream out = Files.newOutputStream(file, StandardOpenOption.CREATE_NEW)) {
            IOUtils.copyLarge(in, out, 0, size);
          }
        }
        in.skipNBytes(1);
      }
    } catch (IOException | InvalidPathException e) {
      throw new InputException("cannot unpack the commit " + commit + ": " + e.getMessage());
    }
  }

  /** A link can lead to any file, so with one in the commit all files are needed. */
  private static List<Git.Blob> needed(List<Git.Blob> all, Set<String> named) {
    List<String> charts =
        all.stream()
            .map(Git.Blob::path)
            .filter(path -> ("/" + path).endsWith("/Chart.yaml"))
            .map(path -> path.substring(0, path.length() - "Chart.yaml".length()))
            .toList();
    boolean linked = all.stream().anyMatch(Git.Blob::isLink);
    return all.stream()
        .filter(
            blob ->
                linked
                    || LOADED.matcher(blob.path()).matches()
                    || named.contains(blob.path())
                    || charts.stream().anyMatch(blob.path()::startsWith))
        .sorted(Comparator.comparing(Git.Blob::isLink))
        .toList();
  }

  /** Reads the line {@code ID blob SIZE} that comes before each content. */
  private static int sizeOfNext(InputStream in, Git.Blob blob) throws IOException {
    StringBuilder header = new StringBuilder();
    for (int c = in.read(); c != '\n' && c >= 0; c = in.read()) {
      header.append((char) c);
    }
    String size = header.substring(header.lastIndexOf(" ") + 1);
    if (!size.matches("[0-9]{1,9}")) {
      throw new IOException(blob.path() + " is missing from the repository, or is too large");
    }
    return Integer.parseInt(size);
  }
}

package io.kbguard.linter.chart;

import com.google.common.primitives.Bytes;
import io.kbguard.linter.files.Digest;
import io.kbguard.linter.source.SourceFile;
import io.kbguard.rules.tree.Node;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A chart, read into memory with its dependencies.
 *
 * @param folder the name of its folder
 * @param location the path that its files are shown under
 * @param requirements the dependencies that it declares
 * @param files its own files, by their path below its folder
 * @param dependencies by the name of their folder under {@code charts}
 */
public record Chart(
    String folder,
    String location,
    Node metadata,
    List<Node> requirements,
    Map<String, byte[]> files,
    Map<String, Chart> dependencies) {
  // As for Git, a file is text unless it has a NUL this early.
  private static final int SNIFFED_BYTES = 8_000;

  public boolean isLibrary() {
    return metadata.get("type").text().equals("library");
  }

  /** Adds the names and the bytes of its files, and of its dependencies, to a hash. */
  public void addTo(Digest digest) {
    files.forEach((path, bytes) -> digest.add(path).add(bytes));
    dependencies.forEach(
        (name, dependency) -> {
          dependency.addTo(digest.add("{", name));
          digest.add("}");
        });
  }

  /** Returns how many bytes its files and those of its dependencies have. */
  public long size() {
    return files.values().stream().mapToLong(bytes -> bytes.length).sum()
        + dependencies.values().stream().mapToLong(Chart::size).sum();
  }

  /** Returns its location, and those of its dependencies. */
  public Stream<String> locations() {
    return Stream.concat(
        Stream.of(location), dependencies.values().stream().flatMap(Chart::locations));
  }

  /** Returns its own text files, by their path below its folder. */
  public Map<String, SourceFile> ownSources() {
    Map<String, SourceFile> sources = new TreeMap<>();
    files.forEach(
        (path, bytes) -> {
          if (isText(bytes)) {
            String shown = location.isEmpty() ? path : location + "/" + path;
            sources.put(path, SourceFile.ofUtf8(shown, bytes));
          }
        });
    return sources;
  }

  private static boolean isText(byte[] content) {
    byte[] start = Arrays.copyOf(content, Math.min(content.length, SNIFFED_BYTES));
    return !Bytes.contains(start, (byte) 0);
  }

  /** Returns the text files, under the paths that Helm's {@code # Source:} comments use. */
  public Map<String, SourceFile> sources() {
    Map<String, SourceFile> sources = ownSources();
    for (Chart dependency : dependencies.values()) {
      Map<String, SourceFile> nested = dependency.sources();
      namesOf(dependency)
          .forEach(
              name ->
                  nested.forEach((path, file) -> sources.put("charts/" + name + "/" + path, file)));
    }
    return sources;
  }

  private Stream<String> namesOf(Chart dependency) {
    String name = dependency.metadata.get("name").text();
    return Stream.concat(
        Stream.of(name),
        requirements.stream()
            .filter(each -> each.get("name").text().equals(name) && each.get("alias").hasText())
            .map(each -> each.get("alias").text()));
  }
}

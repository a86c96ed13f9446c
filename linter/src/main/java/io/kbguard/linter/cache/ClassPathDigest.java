package io.kbguard.linter.cache;

import com.google.common.base.Splitter;
import io.kbguard.linter.files.Digest;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/**
 * A hash of all code that a run may load. Any jar can change a finding: the rules, an engine, Helm,
 * the YAML parser or the schema validator. Two builds of one version may differ, too.
 */
final class ClassPathDigest {
  private ClassPathDigest() {}

  /** Hashes the jars and folders of a class path, and those that the jars' manifests add. */
  static String of(String classPath) throws IOException {
    Set<Path> entries = new LinkedHashSet<>();
    for (String entry : Splitter.on(File.pathSeparator).split(classPath)) {
      collect(Path.of(entry), entries);
    }
    Digest digest = new Digest();
    for (Path entry : entries) {
      try (Stream<Path> files = Files.walk(entry)) {
        for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
          // These files are trusted, so a checksum is enough to tell two versions apart.
          digest.add(Files.size(file) + " " + FileUtils.checksumCRC32(file.toFile()));
        }
      }
    }
    return digest.finish();
  }

  private static void collect(Path entry, Set<Path> entries) throws IOException {
    if (!Files.exists(entry) || !entries.add(entry.toRealPath()) || Files.isDirectory(entry)) {
      return;
    }
    try (JarFile jar = new JarFile(entry.toFile(), false)) {
      String more =
          Optional.ofNullable(jar.getManifest())
              .map(manifest -> manifest.getMainAttributes().getValue(Attributes.Name.CLASS_PATH))
              .orElse("");
      for (String url : Splitter.on(' ').omitEmptyStrings().split(more)) {
        collect(Path.of(entry.toRealPath().toUri().resolve(url)), entries);
      }
    }
  }
}

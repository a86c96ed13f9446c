package io.kbguard.linter.cache;

import io.kbguard.linter.config.Project;
import io.kbguard.linter.files.Digest;
import io.kbguard.linter.files.FileBoundary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.json.JsonMapper;

/**
 * JSON values that runs leave for later ones. Each file starts with a hash of its content, of its
 * key, and of the code that made it. A file whose hash does not fit is passed over.
 */
final class CacheFolder implements ResultStore {
  private static final int HASH_CHARS = 32;
  private static final long LARGEST_FILE = 16 << 20;
  // Escaping keeps half a surrogate pair, which UTF-8 cannot hold.
  private static final JsonMapper JSON =
      JsonMapper.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();

  private final Path folder;
  private final String code;

  private CacheFolder(Path folder, String code) {
    this.folder = folder;
    this.code = code;
  }

  /** Anybody can compute a hash, so a folder that strangers could have filled is not used. */
  static Optional<CacheFolder> open(Path cache, Project project) {
    try {
      if (isInRepository(cache, project)) {
        return Optional.empty();
      }
      Path folder = cache.resolve("results");
      Files.createDirectories(
          folder,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      if (!isPrivate(folder)) {
        return Optional.empty();
      }
      String jars = ClassPathDigest.of(System.getProperty("java.class.path"));
      return Optional.of(new CacheFolder(folder, Runtime.version() + " " + jars));
    } catch (IOException | UnsupportedOperationException e) {
      return Optional.empty();
    }
  }

  private static boolean isInRepository(Path cache, Project project) throws IOException {
    return Files.exists(project.root().resolve(".git"))
        && FileBoundary.real(cache).startsWith(FileBoundary.real(project.root()));
  }

  private static boolean isPrivate(Path folder) throws IOException {
    Set<PosixFilePermission> permissions = Files.getPosixFilePermissions(folder);
    return !permissions.contains(PosixFilePermission.GROUP_WRITE)
        && !permissions.contains(PosixFilePermission.OTHERS_WRITE)
        // Only the owner, or root, may write to such a folder.
        && Files.isWritable(folder)
        && Files.getOwner(folder).getName().equals(System.getProperty("user.name"));
  }

  @Override
  public <T> Optional<T> read(String name, String key, Class<T> type) {
    try {
      Path file = folder.resolve(name);
      if (!Files.isRegularFile(file) || Files.size(file) > LARGEST_FILE) {
        return Optional.empty();
      }
      String text = Files.readString(file);
      String json = StringUtils.substring(text, HASH_CHARS);
      return text.startsWith(hash(key, json))
          ? Optional.of(JSON.readValue(json, type))
          : Optional.empty();
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  /** Runs that write one file at once may mix their bytes. Then the hash does not fit. */
  @Override
  public void write(String name, String key, Object value) {
    String json = JSON.writeValueAsString(value);
    try {
      Files.writeString(folder.resolve(name), hash(key, json) + json);
    } catch (IOException e) {
      // A cache that cannot be written only costs time.
    }
  }

  private String hash(String key, String json) {
    return new Digest().add(code, key, json).finish();
  }
}

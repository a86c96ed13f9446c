package io.kbguard.engines.etcd.join;

import io.kbguard.ensemble.join.VolumeFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The files through which the join step steers an etcd addon's start script.
 *
 * @param config the writable config, of which the script keeps {@code initial-cluster-state}
 * @param template the addon's read-only config
 * @param overrides the file that the container has as {@code BASH_ENV}
 * @param staged the folders in which a restore leaves a snapshot
 */
public record EtcdFiles(
    Path dataDir, Path config, Optional<Path> template, Path overrides, List<Path> staged) {
  private static final Pattern WAL_DIR = Pattern.compile("(?m)^wal-dir:[ \\t]*[\"']?(/[^\\s\"']+)");

  private String templateText() throws IOException {
    return template.isPresent() ? VolumeFiles.read(template.get()).orElse("") : "";
  }

  Path walDir() throws IOException {
    Matcher own = WAL_DIR.matcher(templateText());
    return own.find() ? VolumeFiles.path(own.group(1), "wal-dir") : dataDir.resolve("member/wal");
  }

  Optional<Path> wal() throws IOException {
    return VolumeFiles.list(walDir(), ".*\\.wal").stream().findFirst();
  }

  Path snapDir() {
    return dataDir.resolve("member/snap");
  }

  /** Returns the first folder that holds a backup, which the start script would restore. */
  Optional<Path> stagedBackup() throws IOException {
    for (Path folder : staged) {
      if (!VolumeFiles.list(folder, ".*").isEmpty()) {
        return Optional.of(folder);
      }
    }
    return Optional.empty();
  }

  /** The note that a wiped voter was removed, and must come back as a voter. */
  Path voterNote() {
    return overrides.resolveSibling("was-voter");
  }

  String configText(String state) throws IOException {
    return templateText()
            .lines()
            .filter(line -> !line.startsWith("initial-cluster-state:"))
            .map(line -> line + "\n")
            .collect(Collectors.joining())
        + "initial-cluster-state: '"
        + state
        + "'\n";
  }
}

package io.kbguard.engines.etcd.storage;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** The IDs that a member's write-ahead log fixes for good. */
public record WalMetadata(long memberId, long clusterId) {
  /** Reads them from a WAL file's second record, unless the file is damaged there. */
  public static Optional<WalMetadata> in(Path wal) throws IOException {
    try (WalReader records = new WalReader(wal)) {
      if (records.next().isEmpty()) {
        return Optional.empty();
      }
      return records
          .next()
          .filter(second -> second.type() == WalRecord.METADATA)
          .map(WalRecord::metadata);
    }
  }
}

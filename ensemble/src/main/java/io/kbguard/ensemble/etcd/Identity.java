package io.kbguard.ensemble.etcd;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** The IDs that a member's write-ahead log fixes for good. */
record Identity(long memberId, long clusterId) {
  /** Reads them from a WAL file's second record, unless the file is damaged there. */
  static Optional<Identity> in(Path wal) throws IOException {
    try (WalRecords records = new WalRecords(wal)) {
      if (records.next().isEmpty()) {
        return Optional.empty();
      }
      return records
          .next()
          .filter(second -> second.type() == WalRecords.METADATA)
          .map(second -> new Identity(second.data().number(1), second.data().number(2)));
    }
  }
}

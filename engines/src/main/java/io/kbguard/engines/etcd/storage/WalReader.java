package io.kbguard.engines.etcd.storage;

import com.google.protobuf.InvalidProtocolBufferException;
import io.kbguard.ensemble.join.VolumeFiles;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Optional;

/** The records of one file of a write-ahead log, up to its end or to the first damaged one. */
final class WalReader implements AutoCloseable {
  /** etcd takes requests of 1.5 MiB by default, and advises against more than 10. */
  static final int LONGEST = 16 << 20;

  private static final long LENGTH_BITS = (1L << 56) - 1;

  private final InputStream in;
  private boolean skipped;

  WalReader(Path file) throws IOException {
    in = new BufferedInputStream(VolumeFiles.open(file));
  }

  Optional<WalRecord> next() throws IOException {
    byte[] word = in.readNBytes(Long.BYTES);
    if (word.length < Long.BYTES) {
      return Optional.empty();
    }
    // The top byte of a frame's length holds a flag and the amount of padding.
    long header = ByteBuffer.wrap(word).order(ByteOrder.LITTLE_ENDIAN).getLong();
    long length = header & LENGTH_BITS;
    if (length == 0 || length > LONGEST) {
      skipped = length > 0;
      return Optional.empty();
    }
    byte[] frame = in.readNBytes((int) length);
    int padding = header < 0 ? (int) (header >>> 56) & 7 : 0;
    if (frame.length < length || in.readNBytes(padding).length < padding) {
      return Optional.empty();
    }
    try {
      return Optional.of(WalRecord.parse(frame));
    } catch (InvalidProtocolBufferException damaged) {
      return Optional.empty();
    }
  }

  /** Whether the reading has ended at a record that is too long, so that more may follow. */
  boolean endedEarly() {
    return skipped;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}

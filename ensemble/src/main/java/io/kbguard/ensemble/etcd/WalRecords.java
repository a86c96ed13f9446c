package io.kbguard.ensemble.etcd;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.kbguard.ensemble.join.Disk;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Optional;

/** The records of one file of a write-ahead log, up to its end or to the first damaged one. */
final class WalRecords implements AutoCloseable {
  static final int METADATA = 1;
  static final int ENTRY = 2;
  static final int STATE = 3;
  static final int SNAPSHOT = 5;

  /** etcd takes requests of 1.5 MiB by default, and advises against more than 10. */
  static final int LONGEST = 16 << 20;

  private static final long LENGTH_BITS = (1L << 56) - 1;

  /** A record's type, and the message in it. */
  record Item(long type, Proto data) {}

  private final InputStream in;
  private boolean skipped;

  WalRecords(Path file) throws IOException {
    in = new BufferedInputStream(Disk.open(file));
  }

  Optional<Item> next() throws IOException {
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
      Proto record = Proto.parse(ByteString.copyFrom(frame));
      return Optional.of(new Item(record.number(1), record.message(3)));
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

package io.kbguard.engines.etcd.storage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** The head of a member's bbolt file, which holds the keys that its log has been applied to. */
final class BoltDatabase {
  private static final int MAGIC = 0xED0CDAED;
  private static final int MAGIC_AT = 16;
  private static final int PAGE_SIZE_AT = 24;
  private static final int ROOT_PAGE_AT = 32;
  private static final int TRANSACTION_AT = 64;
  private static final int META_BYTES = 80;
  private static final int LARGEST_PAGE = 64 << 10;
  private static final String APPLIED = "consistent_index";

  private BoltDatabase() {}

  /** Whether the file is missing, is no database, or is certainly older than a log index. */
  static boolean lacks(Path file, long index) throws IOException {
    if (!Files.isRegularFile(file)) {
      return true;
    }
    try (FileChannel channel = FileChannel.open(file)) {
      ByteBuffer first = read(channel, 0, META_BYTES);
      int pageSize = first.getInt(PAGE_SIZE_AT);
      if (first.getInt(MAGIC_AT) != MAGIC || pageSize < META_BYTES || pageSize > LARGEST_PAGE) {
        return true;
      }
      // Transactions write the first two pages in turn.
      ByteBuffer second = read(channel, pageSize, META_BYTES);
      ByteBuffer meta =
          second.getLong(TRANSACTION_AT) > first.getLong(TRANSACTION_AT) ? second : first;
      long root = meta.getLong(ROOT_PAGE_AT);
      if (root < 0 || root >= channel.size() / pageSize) {
        return true;
      }
      // A small bucket lies within the root's page, where each value follows its key.
      ByteBuffer page = read(channel, root * pageSize, pageSize).order(ByteOrder.BIG_ENDIAN);
      int key = ISO_8859_1.decode(page.slice(0, pageSize)).toString().indexOf(APPLIED);
      int value = key + APPLIED.length();
      return key >= 0 && value + Long.BYTES <= pageSize && page.getLong(value) < index;
    }
  }

  /** What lies beyond the file's end reads as zeros. */
  private static ByteBuffer read(FileChannel channel, long position, int length)
      throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(length).order(ByteOrder.nativeOrder());
    int count = 0;
    while (count >= 0 && bytes.hasRemaining()) {
      count = channel.read(bytes, position + bytes.position());
    }
    return bytes;
  }
}

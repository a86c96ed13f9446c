package io.kbguard.engines.etcd.storage;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.provider.MethodSource;

/** The head of etcd's write-ahead log, which is all that the join step reads of its data. */
class WalFuzzTest {
  /** A checksum record, and the metadata of member 5 in cluster 7. Each is padded. */
  private static final byte[] SOUND =
      HexFormat.of()
          .parseHex(
              "0400000000000084"
                  + "0804100000000000"
                  + "0a00000000000086"
                  + "080110001a0408051007000000000000");

  @TempDir private static Path folder;

  static Stream<byte[]> seeds() {
    return Stream.of(SOUND);
  }

  @MethodSource("seeds")
  @FuzzTest
  void anyLogGivesItsIdsOrNone(byte[] log) throws IOException {
    var identity = WalMetadata.in(Files.write(folder.resolve("0.wal"), log));

    if (log.length >= SOUND.length && Arrays.equals(Arrays.copyOf(log, SOUND.length), SOUND)) {
      assertThat(identity).contains(new WalMetadata(5, 7));
    }
  }
}

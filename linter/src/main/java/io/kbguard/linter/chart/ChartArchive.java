package io.kbguard.linter.chart;

import io.kbguard.linter.InputException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.io.input.BoundedInputStream;

/**
 * A packaged chart, unpacked into memory. Links and devices in it are left out.
 *
 * @param top the name of the folder that it holds
 * @param files by their path below that folder
 */
record ChartArchive(String top, Map<String, byte[]> files) {
  private static final int LONGEST_NAME = 4096;

  static ChartArchive unpack(String location, byte[] packed, ChartSizeLimit limit)
      throws InputException {
    long most = limit.bytesLeft();
    // A header can claim any length too, so the stream as a whole is cut off.
    try (BoundedInputStream stream =
            BoundedInputStream.builder()
                .setInputStream(new GZIPInputStream(new ByteArrayInputStream(packed)))
                .setMaxCount(most + 1)
                .get();
        TarArchiveInputStream tar = new TarArchiveInputStream(stream)) {
      try {
        return read(tar, limit);
      } finally {
        limit.takeBytes(Math.max(0, stream.getCount() - (most - limit.bytesLeft())));
      }
    } catch (IOException | IllegalArgumentException | StackOverflowError e) {
      // The library recurses through headers that describe headers.
      throw new InputException(
          location
              + " is damaged, or is not a packaged chart"
              + (e.getMessage() == null ? "" : ": " + e.getMessage()));
    }
  }

  private static ChartArchive read(TarArchiveInputStream tar, ChartSizeLimit limit)
      throws IOException, InputException {
    Map<String, byte[]> files = new TreeMap<>();
    String top = "";
    for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
      limit.takeEntry();
      limit.takeBytes(entry.getRealSize());
      if (entry.getName().length() > LONGEST_NAME) {
        throw new IOException("a name in it is longer than " + LONGEST_NAME + " characters");
      }
      Path name = Path.of(entry.getName()).normalize();
      if (name.isAbsolute() || name.startsWith("..")) {
        throw new InputException("the package has a file outside its folder: " + entry.getName());
      }
      if (isPlainFile(entry) && name.getNameCount() > 1) {
        top = name.getName(0).toString();
        files.put(
            name.subpath(1, name.getNameCount()).toString(),
            tar.readNBytes((int) entry.getRealSize()));
      }
    }
    return new ChartArchive(top, files);
  }

  private static boolean isPlainFile(TarArchiveEntry entry) {
    return entry.isFile()
        && !(entry.isSymbolicLink()
            || entry.isLink()
            || entry.isFIFO()
            || entry.isBlockDevice()
            || entry.isCharacterDevice());
  }
}

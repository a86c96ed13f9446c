package io.kbguard.it.fault;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** The file that all processes of the fault test see as {@code /etc/hosts}. */
final class HostsFile {
  private static final String LINE = "%-15s %-47s\n";

  private final Path file;
  private final Map<String, Long> offsets = new HashMap<>();

  HostsFile(Path file) {
    this.file = file;
  }

  /** Changes one line in place, since a file that is mounted cannot be replaced by a rename. */
  synchronized void resolve(String host, String address) {
    try (RandomAccessFile hosts = new RandomAccessFile(file.toFile(), "rw")) {
      offsets.putIfAbsent(host, hosts.length());
      hosts.seek(offsets.get(host));
      hosts.write(LINE.formatted(address, host).getBytes(US_ASCII));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

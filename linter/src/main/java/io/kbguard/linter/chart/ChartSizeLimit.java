package io.kbguard.linter.chart;

import io.kbguard.linter.InputException;

/** What one chart may still take up, with all its dependencies and the packages in it. */
final class ChartSizeLimit {
  private static final int MAX_BYTES = 100 << 20;
  private static final int MAX_ENTRIES = 10_000;

  private long bytes = MAX_BYTES;
  private int entries = MAX_ENTRIES;

  /** Counts a file, a folder or a link. */
  void takeEntry() throws InputException {
    if (--entries < 0) {
      throw new InputException(
          "with its dependencies, it has more than " + MAX_ENTRIES + " files and folders");
    }
  }

  void takeBytes(long count) throws InputException {
    if (count > bytes) {
      throw tooLarge();
    }
    bytes -= count;
  }

  long bytesLeft() {
    return bytes;
  }

  static InputException tooLarge() {
    return new InputException(
        "with its dependencies, it unpacks to more than " + (MAX_BYTES >> 20) + " MiB");
  }
}

package io.kbguard.linter.source;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** A text that a person can edit, under the path by which they know it. */
public final class SourceFile {
  private final String path;
  private final String text;
  private @Nullable List<String> lines;

  public SourceFile(String path, String text) {
    this.path = path;
    this.text = text;
  }

  /** Decodes a manifest as kubectl does: UTF-8, unless a byte order mark says otherwise. */
  public static SourceFile decode(String path, byte[] bytes) throws IOException {
    StringWriter text = new StringWriter();
    try (Reader reader = new UnicodeReader(new ByteArrayInputStream(bytes))) {
      reader.transferTo(text);
    }
    return new SourceFile(path, text.toString());
  }

  public String path() {
    return path;
  }

  public String text() {
    return text;
  }

  public List<String> lines() {
    if (lines == null) {
      lines = text.lines().toList();
    }
    return lines;
  }

  /** Returns a line by its number, counted from 1, or nothing if there is no such line. */
  public String line(int number) {
    return number >= 1 && number <= lines().size() ? lines().get(number - 1) : "";
  }
}

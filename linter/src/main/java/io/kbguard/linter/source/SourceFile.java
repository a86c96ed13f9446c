package io.kbguard.linter.source;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** A text that a person can edit, under the path by which they know it. */
public final class SourceFile {
  private final String path;
  private final byte[] bytes;
  private @Nullable String text;
  private @Nullable List<String> lines;

  public SourceFile(String path, String text) {
    this.path = path;
    this.bytes = new byte[0];
    this.text = text;
  }

  private SourceFile(String path, byte[] bytes) {
    this.path = path;
    this.bytes = bytes;
  }

  /** Takes a file in UTF-8. Most of a chart's files are never looked at, so it is decoded late. */
  public static SourceFile ofUtf8(String path, byte[] bytes) {
    return new SourceFile(path, bytes);
  }

  /** Whether the file holds a word of ASCII, in any letter case. */
  public boolean mentions(String word) {
    return Pattern.compile(word, Pattern.LITERAL | Pattern.CASE_INSENSITIVE)
        .matcher(text == null ? new String(bytes, ISO_8859_1) : text)
        .find();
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
    if (text == null) {
      text = new String(bytes, UTF_8);
    }
    return text;
  }

  public List<String> lines() {
    if (lines == null) {
      lines = text().lines().toList();
    }
    return lines;
  }

  /** Returns a line by its number, counted from 1, or nothing if there is no such line. */
  public String line(int number) {
    return number >= 1 && number <= lines().size() ? lines().get(number - 1) : "";
  }
}

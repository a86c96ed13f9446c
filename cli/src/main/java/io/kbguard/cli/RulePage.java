package io.kbguard.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** A rule's page from {@code docs/rules}: a title, a summary paragraph, and the rest. */
record RulePage(String id, String text) {
  static RulePage of(String id) {
    try (InputStream in = RulePage.class.getResourceAsStream("rules/" + id + ".md")) {
      return new RulePage(
          id, new String(requireNonNull(in, id + " has no page").readAllBytes(), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  String summary() {
    return text.split("\n\n", 3)[1].replace('\n', ' ');
  }
}

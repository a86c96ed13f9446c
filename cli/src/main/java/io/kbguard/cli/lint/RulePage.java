package io.kbguard.cli.lint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.kbguard.rules.Printable;
import io.kbguard.rules.cel.CustomRule;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;

/** A rule's page from {@code docs/rules}: a title, a summary paragraph, and the rest. */
public record RulePage(String id, String text) {
  static RulePage of(String id) {
    try (InputStream in =
        RulePage.class.getResourceAsStream("/io/kbguard/cli/rules/" + id + ".md")) {
      return new RulePage(
          id, new String(requireNonNull(in, id + " has no page").readAllBytes(), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The same for an id that may be a team's own, whose page is made from its rule. */
  public static RulePage of(String id, List<CustomRule> custom) {
    return custom.stream()
        .filter(rule -> rule.id().equals(id))
        .findFirst()
        .map(
            rule ->
                new RulePage(
                    id,
                    "# %s\n\n%s\n\nThis is a custom rule. Help: %s\n"
                        .formatted(
                            id, Printable.line(rule.summary()), Printable.line(rule.help()))))
        .orElseGet(() -> of(id));
  }

  String summary() {
    return text.split("\n\n", 3)[1].replace('\n', ' ');
  }
}

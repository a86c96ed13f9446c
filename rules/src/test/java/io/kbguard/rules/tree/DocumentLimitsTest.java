package io.kbguard.rules.tree;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DocumentLimitsTest {
  @Test
  void aHugeTextIsRefused() {
    assertRefused("#".repeat((64 << 20) + 1), "longer than 64 MiB");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "a: "})
  void tooManyValuesAreRefused(String prefix) {
    assertRefused(prefix + "[" + "1,".repeat(1_000_000) + "1]", "more than 1000000 values");
  }

  @Test
  void aliasesCannotNestDeeperThanTextMay() {
    String open = "[".repeat(150);
    String close = "]".repeat(150);

    assertRefused(
        "a: &a " + open + close + "\nb: " + open + "*a" + close, "line 2: nested more than 200");
  }

  @Test
  void aliasesCannotMultiplyALongText() {
    assertRefused(
        "a: &a " + "x".repeat(1 << 20) + "\nb: [" + "*a, ".repeat(20) + "]", "16 MiB of text");
  }

  /** With SnakeYAML's own reader, this would copy some 500 GB. */
  @Test
  void aVeryLongLineIsRead() throws SyntaxException {
    assertThat(Documents.read("a: " + "x".repeat(16 << 20)).get(0).get("a").text().length())
        .isEqualTo(16 << 20);
  }

  @Test
  void aControlCharacterIsNamedWithItsLine() {
    assertRefused("a: 1\nb: \u001b[0m", "line 2: not valid YAML: special characters");
  }

  @Test
  void columnsCountUtf16UnitsAsEditorsAndSarifDo() throws SyntaxException {
    Node node = Documents.read("a: [\uD83D\uDE00,\tb]").get(0).get("a");

    assertThat(node.items()).extracting(Node::text).containsExactly("\uD83D\uDE00", "b");
    assertThat(node.items().get(1).span()).isEqualTo(new Span(1, 9, 1, 10));
  }

  private static void assertRefused(String text, String cause) {
    assertThatThrownBy(() -> Documents.read(text))
        .isInstanceOf(SyntaxException.class)
        .hasMessageContaining(cause);
  }
}

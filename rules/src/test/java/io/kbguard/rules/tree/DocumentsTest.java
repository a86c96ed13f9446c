package io.kbguard.rules.tree;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DocumentsTest {
  /** Each pair was compared with Helm's {@code fromYaml} and with kubectl. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          0555         | 365
          0o555        | 365
          0x1F         | 31
          0b11         | 3
          1_000        | 1000
          +7           | 7
          089          | 89
          1.10         | 1.1
          3.0          | 3
          1e3          | 1000
          y            | true
          Off          | false
          yEs          | "yEs"
          "y"          | "y"
          !!str 7      | "7"
          ~            | null
          2024-01-02   | "2024-01-02"
          1:30         | "1:30"
          1.2.3        | "1.2.3"
          """)
  void scalarsHaveTheTypeThatHelmGivesThem(String yaml, String json) throws SyntaxException {
    assertThat(json("a: " + yaml)).isEqualTo("{\"a\":" + json + "}");
  }

  @Test
  void aTabSeparatesTokensAndStaysInsideText() throws SyntaxException {
    Node node = only("a:\tb\t# note\nc: \"d\te\"\nf: g\th\ni: |\n  j\tk\n  \tl\n");

    assertThat(node.fields())
        .extracting(Node::text)
        .containsExactly("b", "d\te", "g\th", "j\tk\n\tl\n");
  }

  @Test
  void aTabCannotIndent() {
    assertThatThrownBy(() -> Documents.read("a:\n\tb: c\n")).hasMessageStartingWith("line 2:");
  }

  @Test
  void aByteOrderMarkAndCarriageReturnsChangeNoValueAndNoLine() throws SyntaxException {
    Node node = only("\uFEFFa: 1\r\nb: |\r\n  x\r\n  y\r\nc: d\r\n");

    assertThat(node.fields()).extracting(Node::key).containsExactly("a", "b", "c");
    assertThat(node.get("b").text()).isEqualTo("x\ny\n");
    assertThat(node.get("c").span()).isEqualTo(new Span(5, 4, 5, 5));
  }

  @Test
  void emptyDocumentsAreSkipped() throws SyntaxException {
    assertThat(Documents.read("---\n# nothing\n---\na: 1\n---\n---\nb: 2\n...\n")).hasSize(2);
  }

  @Test
  void anAliasIsACopyInItsOwnPlace() throws SyntaxException {
    Node node = only("a: &x {b: 1}\nc: *x\n");

    assertThat(node.get("c", "b").integer()).hasValue(1);
    assertThat(node.get("c", "b").pathFrom(node)).isEqualTo("c.b");
  }

  @Test
  void aMergeOverwritesTheKeysAboveItButNotThoseBelow() throws SyntaxException {
    Node merged = only("x: &x {a: 1, b: 1}\nm: {a: 2, <<: *x, b: 2}").get("m");

    assertThat(JsonTrees.toJson(merged)).hasToString("{\"a\":1,\"b\":2}");
    assertThat(merged.duplicates()).isEmpty();
  }

  @Test
  void theFirstOfSeveralMergedMappingsWins() throws SyntaxException {
    assertThat(only("m: {<<: [{a: 1}, {a: 2}]}").get("m", "a").integer()).hasValue(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a: 1\na: 2", "{\"a\": 1,\n\"a\": 2}"})
  void theLaterOfTwoKeysWinsAndBothAreKept(String text) throws SyntaxException {
    Node node = only(text);

    assertThat(node.get("a").integer()).hasValue(2);
    assertThat(node.duplicates())
        .singleElement()
        .satisfies(pair -> assertThat(pair.replaced().keySpan().line()).isEqualTo(1))
        .satisfies(pair -> assertThat(pair.winner().keySpan().line()).isEqualTo(2));
  }

  @Test
  void jsonMayBeIndentedWithTabsAndHoldSeveralValues() throws SyntaxException {
    assertThat(Documents.read("{\n\t\"a\": \"y\"\n}\n{\"a\": \"\\/\"}"))
        .extracting(node -> node.get("a").text())
        .containsExactly("y", "/");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a: *missing        | no anchor &missing
          a: &x [*x]         | no anchor &x
          a: {{ .Values.a }} | Helm template
          a: {<<: 1}         | takes a mapping
          a: [1              | not valid YAML
          {"a": [1}          | not valid JSON
          """)
  void badTextNamesItsLineAndCause(String text, String cause) {
    assertThatThrownBy(() -> Documents.read(text))
        .isInstanceOf(SyntaxException.class)
        .hasMessageStartingWith("line 1:")
        .hasMessageContaining(cause);
  }

  @Test
  void aliasesThatMultiplyAreRefused() {
    StringBuilder yaml = new StringBuilder("a0: &a0 [1, 1]\n");
    for (int i = 1; i < 40; i++) {
      yaml.append("a%1$d: &a%1$d [*a%2$d, *a%2$d]\n".formatted(i, i - 1));
    }

    assertThatThrownBy(() -> Documents.read(yaml.toString()))
        .hasMessageContaining("aliases expand");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "a: "})
  void deepNestingIsRefused(String prefix) {
    assertThatThrownBy(() -> Documents.read(prefix + "[".repeat(300) + "]".repeat(300)))
        .hasMessageContaining("nested more than");
  }

  private static Node only(String text) throws SyntaxException {
    List<Node> documents = Documents.read(text);
    assertThat(documents).hasSize(1);
    return documents.get(0);
  }

  private static String json(String text) throws SyntaxException {
    return JsonTrees.toJson(only(text)).toString();
  }
}

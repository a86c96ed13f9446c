package io.kbguard.rules.shell.trace;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;

class PackedWordsTest {
  @Property(seed = "1", tries = 500)
  void wordsOfATestAreThoseBetweenItsWhiteSpace(
      @ForAll @Chars({'a', '!', '=', 'é', '世', ' ', '\t', '\n'}) @StringLength(max = 12)
          String text) {
    List<String> expected = Stream.of(text.split("\\s")).filter(word -> !word.isEmpty()).toList();
    PackedWords words = new PackedWords(text);
    assertThat(words).isEqualTo(expected);
    assertThat(PackedWords.join(words)).isEqualTo(String.join(" ", expected));
    for (int at = 0; at < words.size(); at++) {
      assertThat(PackedWords.has(words, at, "!=")).isEqualTo(expected.get(at).equals("!="));
    }
  }
}

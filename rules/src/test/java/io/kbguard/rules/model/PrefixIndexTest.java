package io.kbguard.rules.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PrefixIndexTest {
  private final PrefixIndex<String> index = new PrefixIndex<>();

  @BeforeEach
  void fill() {
    List.of("store-b", "stork", "", "store", "store-a", "t").forEach(text -> index.add(text, text));
  }

  @Test
  void findsWhatStartsWithAPrefixInTheOrderOfAdding() {
    assertThat(index.startingWith("store")).containsExactly("store-b", "store", "store-a");
    assertThat(index.startingWith("")).hasSize(6);
    assertThat(index.startingWith("u")).isEmpty();
  }

  @Test
  void findsThePrefixesOfATextInTheOrderOfAdding() {
    assertThat(index.prefixesOf("store-b")).containsExactly("store-b", "", "store");
    assertThat(index.prefixesOf("s")).containsExactly("");
  }
}

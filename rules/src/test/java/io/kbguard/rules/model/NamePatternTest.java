package io.kbguard.rules.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NamePatternTest {
  @ParameterizedTest
  @CsvSource({
    "store, store-proxy-1.0.0, true",
    "^stores?-1, store-1, true",
    "^storex*-1, store-1, true",
    "^proxy|store, my-store, true",
    "^stores{0}-1, store-1, true",
    "^(?i)STORE, store, true",
    "^*store, my-store, true",
    "^store-\\d, stork-1, false",
    "store, tiny-store-1.0.0, false",
    "store-1.0, tiny-store-1.0.0, true",
    "^store-\\d, store-1.0.0, true",
    "^store-\\d, store-proxy-1.0.0, false",
    "Store, store, false",
    "'', store, false"
  })
  void isAPrefixOrAnUnanchoredExpression(String pattern, String name, boolean matches) {
    assertThat(new NamePattern(pattern).matches(name)).isEqualTo(matches);
  }

  @ParameterizedTest
  @ValueSource(strings = {"store-(", "^store(?!-proxy)", "(a)\\1"})
  void whatGoCannotCompileIsInvalid(String pattern) {
    assertThat(new NamePattern(pattern).isValid()).isFalse();
  }

  @Test
  void anExactNameExcludesTheOthers() {
    List<String> names = List.of("store", "store-proxy");

    assertThat(new NamePattern("store").select(names, name -> name)).containsExactly("store");
    assertThat(new NamePattern("stor").select(names, name -> name)).isEqualTo(names);
  }
}

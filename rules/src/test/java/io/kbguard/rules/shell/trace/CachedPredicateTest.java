package io.kbguard.rules.shell.trace;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CachedPredicateTest {
  @Test
  void eachTextIsTestedOnceAndHasItsOwnResult() {
    List<String> asked = new ArrayList<>();
    CachedPredicate adds = new CachedPredicate(text -> asked.add(text) && text.endsWith("add"));

    assertThat(Stream.of("member add", "member list", "member add").map(adds::test))
        .containsExactly(true, false, true);
    assertThat(asked).containsExactly("member add", "member list");
  }
}

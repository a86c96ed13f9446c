package io.kbguard.rules.model;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SemVerTest {
  @ParameterizedTest
  @CsvSource({"v1.2.3, 1.2.3", "1.2.3-rc.1+build.5, 1.2.3-rc.1", "0.0.0, 0.0.0"})
  void aLeadingVAndBuildDataAreDropped(String text, String plain) {
    assertThat(SemVer.of(text)).hasToString(plain);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "1.2", "1.2.3.4", "01.2.3", "latest", "1.2.99999999999999999999"})
  void otherTextIsNoVersion(String text) {
    assertThat(SemVer.parse(text)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "1.9.0, 1.10.0",
    "1.2.0-alpha.3, 1.2.0",
    "1.2.0-alpha.9, 1.2.0-alpha.10",
    "1.2.0-alpha, 1.2.0-alpha.0",
    "1.2.0-1, 1.2.0-alpha",
    "1.2.0-alpha.10, 1.2.0-beta.0"
  })
  void versionsAreOrderedByPrecedence(String older, String newer) {
    assertThat(SemVer.of(older)).isLessThan(SemVer.of(newer));
    assertThat(SemVer.of(newer)).isGreaterThan(SemVer.of(older));
  }

  @ParameterizedTest
  @CsvSource({
    "1.0.0, 1.0.0-slim, true",
    "1.0.0-slim, 1.0.0, false",
    "1.0.0-slim, 1.0.0-full, false",
    "1.0.0, 1.0.1, false"
  })
  void aRequestWithoutATagAcceptsAnyTag(String wanted, String offered, boolean accepted) {
    assertThat(SemVer.of(wanted).accepts(SemVer.of(offered))).isEqualTo(accepted);
  }
}

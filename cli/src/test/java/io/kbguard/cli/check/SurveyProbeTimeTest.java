package io.kbguard.cli.check;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SurveyProbeTimeTest {
  @ParameterizedTest
  @CsvSource({"0, 8", "7, 8", "9, 6", "11, 4", "12, 8", "600, 8"})
  void aLateProbeGetsWhatIsLeftUnlessThatIsLessThanHalf(int elapsed, int given) {
    assertThat(new SurveyProbeTime(ofSeconds(8)).after(ofSeconds(elapsed))).hasSeconds(given);
  }
}

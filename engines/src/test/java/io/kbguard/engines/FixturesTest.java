package io.kbguard.engines;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.rules.Finding;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class FixturesTest {
  static List<Fixture> fixtures() {
    return Fixture.all();
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("fixtures")
  void givesTheMarkedFindingsAndNoOthers(Fixture fixture) {
    List<Finding> unmarked = new ArrayList<>(fixture.check(fixture.documents()));
    List<String> problems = new ArrayList<>();
    for (Fixture.Expectation expected : fixture.expectations()) {
      unmarked.stream()
          .filter(expected::isMetBy)
          .findFirst()
          .ifPresentOrElse(unmarked::remove, () -> problems.add("missing " + expected));
    }
    unmarked.stream()
        .filter(finding -> finding.rule().equals(fixture.rule()))
        .map(
            finding ->
                "unmarked %s on line %d: %s"
                    .formatted(
                        finding.severity(), Fixture.lineOf(finding.place()), finding.message()))
        .forEach(problems::add);

    assertThat(problems).as(fixture.toString()).isEmpty();
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("fixtures")
  void everyFindingSaysWhatHappensAndWhatToDo(Fixture fixture) {
    List<Finding> findings = fixture.check(fixture.documents());

    assertThat(findings).extracting(Finding::effect).doesNotContain("");
    assertThat(findings).extracting(Finding::help).doesNotContain("");
  }
}

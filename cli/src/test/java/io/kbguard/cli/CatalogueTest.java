package io.kbguard.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.rules.Checker;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CatalogueTest {
  static List<String> rules() {
    return Checker.ruleIds();
  }

  @ParameterizedTest
  @MethodSource("rules")
  void explainPrintsThePageThatTheDocsHold(String rule) throws IOException {
    String page = Files.readString(Run.inRepository("docs/rules/" + rule + ".md"));
    assertThat(Run.of("explain", rule)).isEqualTo(new Run(0, page, ""));
  }

  @Test
  void rulesListsEachRuleWithItsSummary() {
    List<String> lines = Run.of("rules").out().lines().toList();
    assertThat(lines).map(line -> line.split(" ")[0]).isEqualTo(Checker.ruleIds());
    assertThat(lines).allMatch(line -> line.matches("\\S+ +[^# ].*\\."));
  }

  @Test
  void aMistypedRuleGetsASuggestion() {
    Run run = Run.of("explain", "join-deadlok");
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains("did you mean join-deadlock?");
  }
}

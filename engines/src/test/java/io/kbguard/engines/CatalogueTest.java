package io.kbguard.engines;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.rules.Checker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CatalogueTest {
  private static final Path DOCS = Path.of("..", "docs");

  static List<String> rules() {
    return Checker.ruleIds();
  }

  @ParameterizedTest
  @MethodSource("rules")
  void pageHasTitleSummaryAndSections(String rule) throws IOException {
    List<String> page = page(rule);

    assertThat(page.subList(0, 4)).startsWith("# " + rule, "").endsWith("");
    assertThat(page.get(2)).endsWith(".").hasSizeLessThanOrEqualTo(75);
    assertThat(page)
        .containsSubsequence(
            "## What is reported", "## At run time", "## Example", "## Not reported");
  }

  @ParameterizedTest
  @MethodSource("rules")
  void tableLinksThePageWithItsSummary(String rule) throws IOException {
    assertThat(Files.readAllLines(DOCS.resolve("rules.md")))
        .filteredOn(line -> line.contains("(rules/" + rule + ".md)"))
        .singleElement()
        .asString()
        .contains(page(rule).get(2));
  }

  @ParameterizedTest
  @MethodSource("rules")
  void fixtureHasAFiringCaseAndASoundOne(String rule) {
    assertThat(Fixture.of(rule))
        .extracting(each -> each.expectations().stream().anyMatch(mark -> mark.rule().equals(rule)))
        .contains(true, false);
  }

  @Test
  void everyPageBelongsToOneRule() throws IOException {
    try (Stream<Path> pages = Files.list(DOCS.resolve("rules"))) {
      assertThat(pages.map(page -> page.getFileName().toString().replace(".md", "")))
          .containsExactlyInAnyOrderElementsOf(rules());
    }
  }

  private static List<String> page(String rule) throws IOException {
    return Files.readAllLines(DOCS.resolve("rules/" + rule + ".md"));
  }
}

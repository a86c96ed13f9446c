package io.kbguard.rules.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kbguard.rules.tree.Documents;
import io.kbguard.rules.tree.SyntaxException;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TargetTest {
  @ParameterizedTest
  @CsvSource({
    "1.0, KubeBlocks 1.0",
    "v1.1, KubeBlocks 1.1",
    "1.0.2, KubeBlocks v1.0.2",
    "v1.2.0-alpha.3, KubeBlocks v1.2.0-alpha.3"
  })
  void takesALineOrARelease(String text, String title) {
    assertThat(Target.parse(text)).hasToString(title);
  }

  @ParameterizedTest
  @ValueSource(strings = {"0.9", "1", "2.0.0", "main", ""})
  void refusesAnythingElseAndListsTheLines(String text) {
    assertThatThrownBy(() -> Target.parse(text)).hasMessageContaining("[1.0, 1.1, 1.2]");
  }

  @ParameterizedTest
  @CsvSource({
    "1.1.0-alpha.0, >=1.0.0, 1.1, 1.0.0",
    "1.0.3, >1.0.2, 1.0, 1.0.3",
    "0.1.0, >=1.1.0-0, 1.1, 1.1.0-0",
    "7.0.0, '>= 1.0, < 1.2', 1.0, 1.0.0",
    "1.3.0, >=1.0.0, 1.2, 1.0.0",
    "2.0.0, >=1.0.0, 1.2, 1.0.0",
    "7.0.0, '', 1.2,"
  })
  void aChartsVersionComesBeforeItsAnnotation(
      String version, String bound, String line, String floor) throws SyntaxException {
    String yaml = "{version: '%s', annotations: {addon.kubeblocks.io/kubeblocks-version: '%s'}}";
    Target target = Target.ofChart(Documents.read(yaml.formatted(version, bound)).get(0));

    assertThat(target.line()).hasToString(line);
    assertThat(target.floor()).isEqualTo(Optional.ofNullable(floor).map(SemVer::of));
  }

  @ParameterizedTest
  @CsvSource({"store-1.0.2, 1.0", "store-2-1.1.0-alpha.0, 1.1", "store-0.1.0, 1.2", "'', 1.2"})
  void renderedObjectsTellTheirChartsLine(String label, String line) throws SyntaxException {
    String yaml =
        """
        apiVersion: apps.kubeblocks.io/v1
        kind: ComponentDefinition
        metadata: {labels: {helm.sh/chart: '%s'}}
        """;

    assertThat(Target.ofObjects(Resource.in(Documents.read(yaml.formatted(label)))).line())
        .hasToString(line);
  }
}

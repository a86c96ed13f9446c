package io.kbguard.cluster.addon;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.rules.model.Target;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

class InstalledVersionTest {
  private static JsonNode deployment(String version) {
    ObjectNode deployment = JsonNodeFactory.instance.objectNode();
    deployment.withObject("/metadata/labels").put("app.kubernetes.io/version", version);
    return deployment;
  }

  private static Optional<JsonNode> crd(String specField, String configField) {
    ObjectNode crd = JsonNodeFactory.instance.objectNode();
    ObjectNode version = crd.withArray("/spec/versions").addObject().put("name", "v1");
    ObjectNode fields = version.withObject("/schema/openAPIV3Schema/properties/spec/properties");
    fields.putObject(specField);
    fields.withObject("/configs/items/properties").putObject(configField);
    return Optional.of(crd);
  }

  @Test
  void newestManagerOutranksTheCrd() {
    List<JsonNode> managers = List.of(deployment("1.0.2"), deployment("v1.1.0"));
    assertThat(InstalledVersion.of(managers, crd("vars", "name"))).contains(Target.parse("1.1.0"));
  }

  @ParameterizedTest
  @CsvSource({
    "vars, name, 1.0",
    "disableDefaultHeadlessService, name, 1.1",
    "disableDefaultHeadlessService, reconfigure, 1.2"
  })
  void crdTellsTheLineWhenNoLabelDoes(String specField, String configField, String line) {
    List<JsonNode> managers = List.of(deployment("latest"), deployment("0.9.5"));
    assertThat(InstalledVersion.of(managers, crd(specField, configField)))
        .contains(Target.parse(line));
  }

  @Test
  void clusterWithoutKubeBlocksHasNoVersion() {
    assertThat(InstalledVersion.of(List.of(), Optional.empty())).isEmpty();
  }
}

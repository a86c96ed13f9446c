package io.kbguard.it.admission;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.cluster.api.Api;
import io.kbguard.it.harness.ApiServer;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** How a permit is written while KubeBlocks keeps changing its workload. */
class AnnotationUpdateIT {
  private static final String NAME = "annotation-update";
  private static final String KEY = "kbguard.io/permit";

  private final ApiServer server = ApiServer.shared();

  @Test
  void onlyAChangeOfTheAnnotationOrOfTheObjectsIdentityOvertakesIt() {
    try (Api api = new Api(Optional.of(server.kubeconfig()))) {
      create();
      JsonNode read = api.get(Api.CONFIG_MAPS, "default", NAME).orElseThrow();
      server.kubectl("label", "configmap", NAME, "written=since").orFail();

      assertThat(api.updateAnnotation(Api.CONFIG_MAPS, read, with(read, "second"), KEY)).isTrue();
      assertThat(api.updateAnnotation(Api.CONFIG_MAPS, read, with(read, "third"), KEY)).isFalse();
      assertThat(server.get("configmap", NAME).at("/metadata/annotations").path(KEY).asString())
          .isEqualTo("second");

      JsonNode second = with(read, "second");
      JsonNode stripped = read.deepCopy();
      stripped.withObject("/metadata").remove("annotations");
      assertThat(api.updateAnnotation(Api.CONFIG_MAPS, read, stripped, KEY)).isFalse();
      assertThat(api.updateAnnotation(Api.CONFIG_MAPS, second, stripped, KEY)).isTrue();
      assertThat(server.get("configmap", NAME).at("/metadata/annotations").has(KEY)).isFalse();
      assertThat(api.updateAnnotation(Api.CONFIG_MAPS, read, with(read, "revived"), KEY)).isFalse();

      assertThat(api.update(Api.CONFIG_MAPS, read, stripped)).as("a second removal").isFalse();

      server.kubectl("delete", "configmap", NAME).orFail();
      create();
      assertThat(api.updateAnnotation(Api.CONFIG_MAPS, read, with(read, "inherited"), KEY))
          .isFalse();
    }
  }

  private void create() {
    server.kubectl("create", "configmap", NAME).orFail();
    server.kubectl("annotate", "configmap", NAME, KEY + "=first").orFail();
  }

  private static JsonNode with(JsonNode object, String value) {
    JsonNode copy = object.deepCopy();
    copy.withObject("/metadata/annotations").put(KEY, value);
    return copy;
  }
}

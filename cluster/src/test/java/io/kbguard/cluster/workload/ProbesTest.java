package io.kbguard.cluster.workload;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class ProbesTest {
  private static final String OBJECT =
      """
      {"metadata": {"ownerReferences": [%s], "labels": {
        "app.kubernetes.io/managed-by": "%s",
        "app.kubernetes.io/instance": "%s", "apps.kubeblocks.io/component-name": "etcd"}}}
      """;

  private static JsonNode object(String kind, String owner, String manager, String cluster) {
    String owners =
        kind.isEmpty() ? "" : "{\"kind\": \"%s\", \"name\": \"%s\"}".formatted(kind, owner);
    return JsonMapper.shared().readTree(OBJECT.formatted(owners, manager, cluster));
  }

  @ParameterizedTest
  @CsvSource({
    "Component, db-etcd, kubeblocks, db, true",
    "Component, other-etcd, kubeblocks, db, false",
    "Certificate, db-etcd, kubeblocks, db, false",
    "'', '', kubeblocks, db, true",
    "'', '', kubeblocks, other, false",
    "'', '', Helm, db, false"
  })
  void usesOnlyTheComponentsOwnSecrets(
      String kind, String owner, String manager, String cluster, boolean own) {
    JsonNode pod = object("InstanceSet", "db-etcd", "kubeblocks", "db");

    assertThat(Probes.belongsTo(object(kind, owner, manager, cluster), pod)).isEqualTo(own);
  }
}

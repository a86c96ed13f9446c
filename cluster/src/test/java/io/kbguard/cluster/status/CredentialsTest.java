package io.kbguard.cluster.status;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.cluster.component.DefinitionProfile;
import io.kbguard.ensemble.UnknownEngine;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.AddonScope;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.tree.JsonTrees;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class CredentialsTest {
  private static final String OBJECT =
      """
      {"metadata": {"uid": "own", "ownerReferences": [%s], "labels": {
        "app.kubernetes.io/managed-by": "%s",
        "app.kubernetes.io/instance": "%s", "apps.kubeblocks.io/component-name": "store"}}}
      """;

  private static JsonNode object(String ownerUid, String manager, String cluster) {
    String owners =
        ownerUid.isEmpty()
            ? ""
            : "{\"kind\": \"Component\", \"name\": \"db-store\", \"uid\": \"%s\"}"
                .formatted(ownerUid);
    return JsonMapper.shared().readTree(OBJECT.formatted(owners, manager, cluster));
  }

  @ParameterizedTest
  @CsvSource({
    "own, kubeblocks, db, true",
    "namesake, kubeblocks, db, false",
    "'', kubeblocks, db, true",
    "'', kubeblocks, other, false",
    "'', Helm, db, false"
  })
  void usesOnlyTheComponentsOwnSecrets(
      String ownerUid, String manager, String cluster, boolean own) {
    JsonNode component = object("", "kubeblocks", "db");

    assertThat(Credentials.belongsTo(object(ownerUid, manager, cluster), component)).isEqualTo(own);
  }

  @ParameterizedTest
  @CsvSource({"kbguard-join, operator", "other, root"})
  void takesTheJoinStepsAccountBeforeTheInitialOne(String initContainer, String account) {
    String json =
        """
        {"apiVersion": "apps.kubeblocks.io/v1", "kind": "ComponentDefinition",
         "metadata": {"name": "store", "labels": {"kbguard.io/injected": "true"}},
         "spec": {"runtime": {"initContainers": [{"name": "%s"}]},
           "systemAccounts": [{"name": "backup"}, {"name": "root", "initAccount": true}, {"name": "operator"}],
           "vars": [{"name": "P", "valueFrom": {"credentialVarRef": {"name": "operator", "password": "Required"}}}]}}
        """;
    Resource resource =
        new Resource(JsonTrees.toNode(JsonMapper.shared().readTree(json.formatted(initContainer))));
    List<Resource> all = List.of(resource);
    Definition definition =
        new Addon(all, Target.ofObjects(all), AddonScope.EXCERPT, Addon.Surroundings.NONE)
            .definition(resource)
            .orElseThrow();

    assertThat(Credentials.accountOf(DefinitionProfile.of(UnknownEngine.INSTANCE, "", definition)))
        .contains(account);
  }
}

package io.kbguard.cluster.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.kbguard.cluster.Settings;
import io.kbguard.cluster.addon.StoredAddons;
import io.kbguard.cluster.admission.Mode;
import io.kbguard.cluster.admission.RuleModes;
import io.kbguard.cluster.inject.InjectionSettings;
import io.kbguard.rules.Checker;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.schema.Schemas;
import io.kbguard.rules.tree.JsonTrees;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

class DefinitionAuditTest implements StoredAddons {
  private final ObjectNode definition =
      ComponentFixture.json(
          """
          apiVersion: apps.kubeblocks.io/v1
          kind: ComponentDefinition
          metadata: {name: db-1.0.0}
          spec:
            scripts: [{name: scripts, template: db-scripts, volumeName: scripts}]
            runtime:
              containers:
                - {name: db, image: db, volumeMounts: [{name: scripts, mountPath: /scripts}]}
          """);
  private Supplier<Optional<Resource>> scripts = Optional::empty;
  private Map<String, Mode> modes = Map.of();
  private List<String> patterns = List.of();
  private Optional<Set<String>> used = Optional.empty();

  @Override
  public List<Resource> definitions() {
    return List.of(new Resource(JsonTrees.toNode(definition)));
  }

  @Override
  public Optional<Resource> configMap(String namespace, String name) {
    return scripts.get();
  }

  @Override
  public Checker checker() {
    return new Checker(Schemas.shipped());
  }

  @Override
  public Optional<Target> target() {
    return Optional.of(Target.parse("1.0"));
  }

  private List<String> audit() {
    DefinitionAudit definitions =
        new DefinitionAudit(
            this,
            new Settings(Optional.empty(), Optional.empty(), new RuleModes(modes)),
            new InjectionSettings("kbguard", patterns, true),
            new GracePeriod(ComponentFixture.NOW, Duration.ofMinutes(5)),
            used);
    definitions.judge();
    return definitions.items().stream()
        .filter(item -> item.level() != AuditItem.Level.NOTE)
        .map(item -> item.level() + " " + item.check())
        .toList();
  }

  @Test
  void whatAdmissionCouldOnlyWarnOfIsNowAnError() {
    assertThat(audit()).containsExactly("ERROR missing-template");
  }

  @Test
  void anAddonThatIsBeingInstalledIsNoFinding() {
    definition.withObject("/metadata").put("creationTimestamp", ComponentFixture.ago(0));
    assertThat(audit()).containsExactly("UNDER_WAY under-way");
  }

  @Test
  void aConfigMapThatCannotBeReadIsNeitherMissingNorClean() {
    scripts =
        () -> {
          throw new KubernetesClientException("forbidden");
        };
    assertThat(audit()).containsExactly("UNCHECKED unchecked");
  }

  @Test
  void aRuleThatIsOffSaysNothing() {
    modes = Map.of("missing-template", Mode.OFF);
    assertThat(audit()).isEmpty();
  }

  @Test
  void aWaiverHoldsAndWarnsOnceItHasExpired() {
    ObjectNode annotations = definition.withObject("/metadata/annotations");
    annotations.put("kbguard.io/waive", "missing-template -- made by hand");
    assertThat(audit()).isEmpty();
    annotations.put("kbguard.io/waive", "missing-template until 2029-01-01 -- made by hand");
    assertThat(audit()).containsExactly("WARNING waiver");
  }

  @Test
  void aNamespaceIsOnlyToldOfTheDefinitionsThatItUses() {
    used = Optional.of(Set.of("other-1.0.0"));
    assertThat(audit()).isEmpty();
    used = Optional.of(Set.of("db-1.0.0"));
    assertThat(audit()).isNotEmpty();
  }

  @Test
  void aDefinitionThatAPatternNamesShouldHaveTheStepUnlessItOptsOut() {
    patterns = List.of("db-");
    assertThat(audit()).contains("WARNING not-injected");
    definition.withObject("/metadata/labels").put("kbguard.io/inject", "false");
    assertThat(audit()).doesNotContain("WARNING not-injected");
  }
}

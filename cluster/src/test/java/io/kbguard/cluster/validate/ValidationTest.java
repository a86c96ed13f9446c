package io.kbguard.cluster.validate;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.kbguard.cluster.addon.StoredAddons;
import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.admission.AdmissionResponse;
import io.kbguard.cluster.admission.Mode;
import io.kbguard.cluster.admission.RuleModes;
import io.kbguard.rules.Checker;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.schema.Schemas;
import io.kbguard.rules.tree.Documents;
import io.kbguard.rules.tree.JsonTrees;
import io.kbguard.rules.tree.SyntaxException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

class ValidationTest {
  private static final String DEFINITION =
      """
      apiVersion: apps.kubeblocks.io/v1
      kind: ComponentDefinition
      metadata: {name: db-1.0.0}
      spec:
        scripts: [{name: scripts, template: db-scripts, volumeName: scripts}]
        runtime:
          containers:
            - {name: db, image: db, volumeMounts: [{name: scripts, mountPath: /scripts}]}
        lifecycleActions:
          memberJoin: {preCondition: Immediately, exec: {command: [join]}}
          memberLeave: {exec: {command: [leave]}}
      """;
  private static final String BROKEN = DEFINITION.replace("Immediately", "Soon");
  private static final String SCRIPTS =
      "{apiVersion: v1, kind: ConfigMap, metadata: {name: db-scripts, namespace: default}}";

  private Supplier<Optional<Resource>> configMap = () -> Optional.of(resource(SCRIPTS));
  private Releases releases = (resource, author) -> Optional.empty();
  private Map<String, Mode> modes = Map.of();
  private UnaryOperator<List<Resource>> mutation = UnaryOperator.identity();

  private static Resource resource(String yaml) {
    try {
      return new Resource(Documents.read("---\n" + yaml).get(0));
    } catch (SyntaxException e) {
      throw new AssertionError(e);
    }
  }

  private static HelmRevision revision(String... manifests) {
    return new HelmRevision(
        Stream.of(manifests).map(ValidationTest::resource).toList(), Target.parse("1.0"), "");
  }

  private void helmWrites(HelmRevision pending, HelmRevision... earlier) {
    releases =
        (resource, author) -> Optional.of(new Releases.InProgress(pending, List.of(earlier)));
  }

  private static ObjectNode create(String yaml) {
    ObjectNode request = JsonNodeFactory.instance.objectNode().put("operation", "CREATE");
    return request.set("object", JsonTrees.toJson(resource(yaml).node()));
  }

  private static ObjectNode update(String old, String yaml) {
    return create(yaml).put("operation", "UPDATE").set("oldObject", create(old).get("object"));
  }

  private AdmissionResponse review(ObjectNode request) {
    Checker checker = new Checker(Schemas.shipped());
    StoredAddons stored =
        new StoredAddons() {
          @Override
          public List<Resource> definitions() {
            return List.of();
          }

          @Override
          public Optional<Resource> configMap(String namespace, String name) {
            return configMap.get();
          }

          @Override
          public Checker checker() {
            return checker;
          }

          @Override
          public Optional<Target> target() {
            return Optional.empty();
          }
        };
    return new Validation(stored, releases, Optional.empty(), new RuleModes(modes), mutation)
        .review(new AdmissionRequest(request));
  }

  private static void assertDenied(AdmissionResponse verdict, String rule) {
    assertThat(verdict.denial().orElse("allowed")).startsWith("[" + rule + "]");
  }

  private static void assertOnlyWarned(AdmissionResponse verdict, String text) {
    assertThat(verdict.denial()).isEmpty();
    assertThat(verdict.warnings()).singleElement().asString().contains(text);
  }

  @Test
  void soundDefinitionPassesInSilence() {
    assertThat(review(create(DEFINITION))).isEqualTo(AdmissionResponse.ALLOWED);
  }

  private static String waiving(String definition, String waiver) {
    return definition.replace(
        "db-1.0.0}", "db-1.0.0, annotations: {kbguard.io/waive: " + waiver + "}}");
  }

  @Test
  void annotationWaivesItsRuleAloneAndAVerdictNamesItsRules() {
    AdmissionResponse waived = review(create(waiving(BROKEN, "precondition-invalid -- a fork")));
    assertThat(waived.denial()).isEmpty();
    assertThat(waived.warnings()).isEmpty();
    assertThat(waived.tags()).isEqualTo(Map.of("waived", "precondition-invalid"));

    AdmissionResponse other = review(create(waiving(BROKEN, "schema -- another rule")));
    assertDenied(other, "precondition-invalid");
    assertThat(other.tags()).isEqualTo(Map.of("rule", "precondition-invalid"));
  }

  @Test
  void expiredWaiverOnlyWarnsAndOneWithoutAReasonWaivesNothing() {
    assertOnlyWarned(
        review(create(waiving(BROKEN, "precondition-invalid until 2001-01-01 -- a fork"))),
        "expired on 2001-01-01");
    AdmissionResponse bare = review(create(waiving(BROKEN, "precondition-invalid")));
    assertDenied(bare, "precondition-invalid");
    assertThat(bare.warnings()).singleElement().asString().contains("no reason");
  }

  @Test
  void specThatChangesUnderItsNameWarnsOrIsDeniedButItsRepairPasses() {
    String changed = DEFINITION.replace("[leave]", "[go]");
    assertOnlyWarned(review(update(DEFINITION, changed)), "[immutable-change]");
    modes = Map.of("all", Mode.ENFORCE);
    assertDenied(review(update(DEFINITION, changed)), "immutable-change");
    assertThat(review(update(changed + "status: {phase: Unavailable}", DEFINITION)))
        .isEqualTo(AdmissionResponse.ALLOWED);
  }

  @Test
  void ruleOfItsOwnModeOutranksAll() {
    assertDenied(review(create(BROKEN)), "precondition-invalid");
    modes = Map.of("all", Mode.OFF);
    assertThat(review(create(BROKEN))).isEqualTo(AdmissionResponse.ALLOWED);
    modes = Map.of("all", Mode.OFF, "precondition-invalid", Mode.WARN);
    assertOnlyWarned(review(create(BROKEN)), "error [precondition-invalid]");
  }

  @Test
  void deletionStatusAndMetadataAreNotJudged() {
    String deleting = BROKEN.replace("{name: db-1.0.0", "{deletionTimestamp: now, name: db-1.0.0");
    ObjectNode deletion = update(BROKEN, BROKEN).put("operation", "DELETE").putNull("object");
    assertThat(
            Stream.of(
                    deletion,
                    update(DEFINITION, deleting),
                    update(DEFINITION, BROKEN).put("subResource", "status"),
                    update(BROKEN, BROKEN.replace("{name: db-1", "{labels: {a: b}, name: db-1")))
                .map(this::review))
        .containsOnly(AdmissionResponse.ALLOWED);
  }

  @Test
  void oldFindingOnlyWarnsButDoesNotCoverANewOneOfTheSameRule() {
    modes = Map.of("immutable-change", Mode.OFF);
    assertOnlyWarned(review(update(BROKEN, BROKEN.replace("[join]", "[add]"))), "it is not new");
    String worse = BROKEN.replace("memberLeave: {", "memberLeave: {preCondition: Soon, ");
    assertThat(review(update(BROKEN, worse)).denial().orElseThrow())
        .contains("memberLeave")
        .doesNotContain("memberJoin");
  }

  @Test
  void earlierRevisionExcusesTheNextVersionOfAnObjectButNoOtherObject() {
    String next = BROKEN.replace("db-1.0.0", "db-1.1.0-alpha.2");
    String other = BROKEN.replace("db-1.0.0", "proxy-1.0.0");
    helmWrites(revision(next, other, SCRIPTS), revision(BROKEN, SCRIPTS));
    assertOnlyWarned(review(create(next)), "it is not new");
    assertDenied(review(create(other)), "precondition-invalid");
  }

  @Test
  void absentConfigMapMayStillComeInAClusterButNotInARelease() {
    modes = Map.of("all", Mode.ENFORCE);
    configMap = Optional::empty;
    assertOnlyWarned(review(create(DEFINITION)), "still to come");
    helmWrites(revision(DEFINITION));
    assertDenied(review(create(DEFINITION)), "missing-template");
  }

  @Test
  void releaseIsJudgedAsAdmissionWillStoreIt() {
    modes = Map.of("all", Mode.ENFORCE);
    helmWrites(revision(DEFINITION));
    mutation = resources -> revision(DEFINITION, SCRIPTS).resources();
    assertThat(review(create(DEFINITION))).isEqualTo(AdmissionResponse.ALLOWED);
  }

  @Test
  void unchangedSpecIsJudgedDuringAnUpgradeOnlyIfHelmItselfWritesIt() {
    modes = Map.of("all", Mode.ENFORCE);
    helmWrites(revision(DEFINITION), revision(DEFINITION, SCRIPTS));
    ObjectNode request = update(DEFINITION, DEFINITION);
    request.putObject("options").put("fieldManager", "manager");
    assertThat(review(request)).isEqualTo(AdmissionResponse.ALLOWED);
    request.putObject("options").put("fieldManager", "helm");
    assertDenied(review(request), "missing-template");
  }

  @Test
  void whatCannotBeReadIsNamedAndTheOtherRulesStillDeny() {
    releases =
        (resource, author) -> {
          throw new IOException("no records");
        };
    configMap =
        () -> {
          throw new KubernetesClientException("timeout");
        };
    AdmissionResponse verdict = review(create(BROKEN));
    assertDenied(verdict, "precondition-invalid");
    assertThat(String.join("\n", verdict.warnings()))
        .contains(
            "no records", "default/db-scripts: cannot read it (the API server did not answer)");
  }

  @Test
  void definitionInTheOldApiIsNotACleanPass() {
    assertOnlyWarned(review(create(BROKEN.replace("io/v1", "io/v1alpha1"))), "[not-checked]");
  }

  @Test
  void manyLongWarningsFitTheApiServersLimitAndStayOnOneLineEach() {
    modes = Map.of("all", Mode.WARN);
    String fields =
        IntStream.range(0, 30)
            .mapToObj(n -> "  \"" + n + "\\n\\e[31m" + "語😀".repeat(200) + "\": 1\n")
            .collect(Collectors.joining());
    List<String> warnings = review(create(DEFINITION + fields)).warnings();
    assertThat(warnings).hasSize(11).last().asString().contains("and 20 more");
    String all = String.join("", warnings);
    assertThat(all.codePoints().count()).isLessThan(4096);
    assertThat(all).doesNotContainPattern("[\\p{Cc}\\p{Cs}]");
  }
}

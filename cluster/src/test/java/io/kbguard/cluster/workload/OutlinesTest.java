package io.kbguard.cluster.workload;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.cluster.admission.AdmissionResponse;
import io.kbguard.cluster.inject.Marks;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A reconciler must come to the same end from an outline as from the whole object. */
class OutlinesTest {
  private static JsonNode json(String text) {
    return JsonMapper.shared().readTree(text.replace('\'', '"'));
  }

  @Test
  void aWorkloadKeepsItsPodsNamesAndItsStep() {
    Workload whole =
        new Workload(
            json(
                """
                {'metadata': {'name': 'db'},
                 'spec': {'replicas': 4, 'offlineInstances': ['db-0'], 'podManagementPolicy': 'OrderedReady',
                   'instances': [{'name': 'big', 'replicas': 2, 'ordinals': {'discrete': [7, 9]}, 'env': ['bulk']}],
                   'template': {'spec': {'containers': ['bulk'], 'initContainers': [
                     {'name': 'kbguard-join', 'args': ['--engine=etcd'], 'env': ['bulk']}]}}}}
                """));

    Workload outline = new Workload(Outlines.workload(whole.json()));

    assertThat(outline.podNames()).containsExactly("db-big-7", "db-big-9", "db-1", "db-2");
    assertThat(
            AdmissionResponse.patching(outline.json(), WorkloadAdmission.withPolicy(outline))
                .patch())
        .isNotEmpty()
        .isEqualTo(
            AdmissionResponse.patching(whole.json(), WorkloadAdmission.withPolicy(whole)).patch());
    assertThat(outline.json().toString()).doesNotContain("bulk");
  }

  @Test
  void aPodLosesOnlyItsPermitByAPatchMadeFromItsOutline() {
    JsonNode whole =
        json(
            """
            {'metadata': {'name': 'db-0', 'annotations': {'kbguard.io/founders': 'db-0', 'other': 'bulk'},
                          'ownerReferences': [{'kind': 'InstanceSet', 'name': 'db'}]},
             'spec': {'containers': ['bulk']}, 'status': {'phase': 'Running', 'podIP': '10.0.0.1'}}
            """);

    JsonNode outline = Outlines.pod(whole);

    assertThat(Workload.ownerOf(outline)).contains("db");
    assertThat(AdmissionResponse.patching(outline, Permit.without(Marks.FOUNDERS, outline)).patch())
        .containsExactly(
            json("{'op': 'remove', 'path': '/metadata/annotations/kbguard.io~1founders'}"));
    assertThat(outline.toString()).contains("10.0.0.1").doesNotContain("bulk");
  }

  @Test
  void aPodWithoutAnnotationsCanBeGivenAChoice() {
    JsonNode outline = Outlines.pod(json("{'metadata': {'name': 'db-0'}}"));

    assertThat(AdmissionResponse.patching(outline, Choices.withChoice(outline, "db-0")).patch())
        .singleElement()
        .satisfies(add -> assertThat(add.path("path").asString()).endsWith("/annotations"));
  }

  @Test
  void ownersAndAssignedOrdinalsSurvive() {
    Workload workload =
        new Workload(
            Outlines.workload(
                json(
                    """
                    {'metadata': {'name': 'db-etcd', 'uid': 'now'},
                     'spec': {'replicas': 2, 'flatInstanceOrdinal': true},
                     'status': {'assignedOrdinals': {'': {'discrete': [4, 5]}}}}
                    """)));
    String pod =
        """
        {'metadata': {'name': 'db-etcd-4', 'ownerReferences': [%s], 'labels': {
          'app.kubernetes.io/instance': 'db', 'apps.kubeblocks.io/component-name': 'etcd'}}}
        """;

    assertThat(workload.podNames()).containsExactly("db-etcd-4", "db-etcd-5");
    assertThat(
            Stream.of(
                    "{'kind': 'InstanceSet', 'name': 'db-etcd', 'uid': 'now'}",
                    "{'kind': 'Instance', 'name': 'db-etcd-4'}",
                    "{'kind': 'InstanceSet', 'name': 'db-etcd', 'uid': 'earlier'}",
                    "")
                .map(owner -> workload.owns(Outlines.pod(json(pod.formatted(owner))))))
        .containsExactly(true, true, false, false);
  }
}

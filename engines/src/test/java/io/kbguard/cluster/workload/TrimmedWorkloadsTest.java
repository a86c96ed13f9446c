package io.kbguard.cluster.workload;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.cluster.admission.AdmissionResponse;
import io.kbguard.cluster.inject.InjectionMetadata;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A reconciler must come to the same end from an outline as from the whole object. */
class TrimmedWorkloadsTest {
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

    Workload trimmed = new Workload(TrimmedWorkloads.workload(whole.json()));

    assertThat(trimmed.podNames()).containsExactly("db-big-7", "db-big-9", "db-1", "db-2");
    assertThat(
            AdmissionResponse.patching(trimmed.json(), WorkloadAdmission.withPolicy(trimmed))
                .patch())
        .isNotEmpty()
        .isEqualTo(
            AdmissionResponse.patching(whole.json(), WorkloadAdmission.withPolicy(whole)).patch());
    assertThat(trimmed.json().toString()).doesNotContain("bulk");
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

    JsonNode trimmed = TrimmedWorkloads.pod(whole);

    assertThat(Workload.ownerOf(trimmed)).contains("db");
    assertThat(
            AdmissionResponse.patching(trimmed, Permit.without(InjectionMetadata.FOUNDERS, trimmed))
                .patch())
        .containsExactly(
            json("{'op': 'remove', 'path': '/metadata/annotations/kbguard.io~1founders'}"));
    assertThat(trimmed.toString()).contains("10.0.0.1").doesNotContain("bulk");
  }

  @Test
  void aPodWithoutAnnotationsCanBeGivenAChoice() {
    JsonNode trimmed = TrimmedWorkloads.pod(json("{'metadata': {'name': 'db-0'}}"));

    assertThat(AdmissionResponse.patching(trimmed, DataChoices.withChoice(trimmed, "db-0")).patch())
        .singleElement()
        .satisfies(add -> assertThat(add.path("path").asString()).endsWith("/annotations"));
  }

  @Test
  void ownersAndAssignedOrdinalsSurvive() {
    Workload workload =
        new Workload(
            TrimmedWorkloads.workload(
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
                .map(owner -> workload.owns(TrimmedWorkloads.pod(json(pod.formatted(owner))))))
        .containsExactly(true, true, false, false);
  }
}

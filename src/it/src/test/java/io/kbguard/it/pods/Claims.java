package io.kbguard.it.pods;

import io.fabric8.kubernetes.api.model.PersistentVolumeBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.NonDeletingOperation;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Binds each claim to a folder of its own, and lets a deleted claim go once no pod uses it. */
record Claims(KubernetesClient client, String namespace, Path root) {
  private static final String PROTECTION = "kubernetes.io/pvc-protection";

  Path folder(String name) {
    PersistentVolumeClaim claim =
        client.persistentVolumeClaims().inNamespace(namespace).withName(name).get();
    if (claim == null || claim.isMarkedForDeletion()) {
      throw new NotYet("PersistentVolumeClaim " + name);
    }
    return Host.io(
        () -> Files.createDirectories(root.resolve(name + "-" + claim.getMetadata().getUid())));
  }

  void sync(PersistentVolumeClaim claim, Predicate<String> isMounted) {
    String name = claim.getMetadata().getName();
    String uid = claim.getMetadata().getUid();
    var stored = client.persistentVolumeClaims().inNamespace(namespace).withName(name);
    PatchContext merge = PatchContext.of(PatchType.JSON_MERGE);
    if (claim.isMarkedForDeletion()) {
      if (claim.hasFinalizer(PROTECTION) && !isMounted.test(name)) {
        List<String> rest =
            claim.getFinalizers().stream().filter(f -> !f.equals(PROTECTION)).toList();
        stored.patch(
            merge,
            json(
                Map.of(
                    "metadata",
                    Map.of(
                        "resourceVersion",
                        claim.getMetadata().getResourceVersion(),
                        "finalizers",
                        rest))));
      }
    } else if (claim.getSpec().getVolumeName() == null) {
      provision(claim, "pvc-" + uid);
      stored.patch(
          merge,
          json(Map.of("metadata", Map.of("uid", uid), "spec", Map.of("volumeName", "pvc-" + uid))));
    } else if (!"Bound".equals(claim.getStatus().getPhase())) {
      Map<String, Object> status =
          Map.of(
              "phase",
              "Bound",
              "accessModes",
              claim.getSpec().getAccessModes(),
              "capacity",
              claim.getSpec().getResources().getRequests());
      stored.subresource("status").patch(merge, json(Map.of("status", status)));
    }
  }

  /** The volume holds no data. KubeBlocks reads it when it moves one to another claim. */
  private void provision(PersistentVolumeClaim claim, String volume) {
    client
        .resource(
            new PersistentVolumeBuilder()
                .withNewMetadata()
                .withName(volume)
                .endMetadata()
                .withNewSpec()
                .withAccessModes(claim.getSpec().getAccessModes())
                .withCapacity(claim.getSpec().getResources().getRequests())
                .withPersistentVolumeReclaimPolicy("Retain")
                .withNewHostPath()
                .withPath("/nowhere")
                .endHostPath()
                .withNewClaimRef()
                .withNamespace(namespace)
                .withName(claim.getMetadata().getName())
                .endClaimRef()
                .endSpec()
                .build())
        .createOr(NonDeletingOperation::update);
  }

  static boolean uses(Pod pod, String claim) {
    return pod.getSpec().getVolumes().stream()
        .anyMatch(
            v ->
                v.getPersistentVolumeClaim() != null
                    && v.getPersistentVolumeClaim().getClaimName().equals(claim));
  }

  private String json(Object value) {
    return client.getKubernetesSerialization().asJson(value);
  }
}

package io.kbguard.it.guard;

import io.kbguard.it.harness.ApiServer;

/** A policy of the API server that refuses some writes in one namespace. */
record Refusal(ApiServer api, String manifests) implements AutoCloseable {
  static Refusal of(Namespace namespace, String group, String resource, String condition) {
    String manifests =
        """
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingAdmissionPolicy
        metadata: {name: %1$s}
        spec:
          matchConstraints:
            namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %1$s}}
            resourceRules:
              - {apiGroups: [%2$s], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [%3$s]}
          validations: [{expression: "!(%4$s)"}]
        ---
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingAdmissionPolicyBinding
        metadata: {name: %1$s}
        spec: {policyName: %1$s, validationActions: [Deny]}
        """
            .formatted(namespace.name(), group, resource, condition);
    namespace.api().apply(manifests).orFail();
    return new Refusal(namespace.api(), manifests);
  }

  /** Waits until it refuses a write. */
  void await(Call write) {
    Call.patiently().until(() -> write.send().message().contains("ValidatingAdmissionPolicy"));
  }

  @Override
  public void close() {
    api.kubectlWithInput(manifests, "delete", "-f", "-").orFail();
  }
}

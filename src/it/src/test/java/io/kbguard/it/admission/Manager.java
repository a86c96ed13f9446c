package io.kbguard.it.admission;

import io.kbguard.it.harness.ApiServer;

/** A Deployment with the labels of the KubeBlocks manager. Nothing runs it. */
final class Manager {
  private Manager() {}

  static void install(ApiServer api, String version) {
    api.apply(
            """
            apiVersion: apps/v1
            kind: Deployment
            metadata:
              name: kubeblocks
              labels: {app.kubernetes.io/name: kubeblocks, app.kubernetes.io/version: %s}
            spec:
              selector: {matchLabels: {app: manager}}
              template:
                metadata: {labels: {app: manager}}
                spec: {containers: [{name: manager, image: example.invalid/kubeblocks}]}
            """
                .formatted(version))
        .orFail();
  }

  static void remove(ApiServer api) {
    api.kubectl("delete", "deployment", "kubeblocks").orFail();
  }
}

package io.kbguard.it.guard;

import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The JSON of one Cluster's objects. */
record FleetManifests(String name, String compDef, Voters voters) {
  private static final int VARIABLES = 12;

  String cluster() {
    return """
    {"apiVersion": "apps.kubeblocks.io/v1", "kind": "Cluster", "metadata": {"name": "%s"},
     "spec": {"terminationPolicy": "Delete", "componentSpecs": [{"name": "db", "componentDef": "%s", %s}]}}
    """
        .formatted(name, compDef, sizing());
  }

  String component() {
    return """
    {"apiVersion": "apps.kubeblocks.io/v1", "kind": "Component",
     "metadata": {"name": "%s-db", "labels": {%s}}, "spec": {"compDef": "%s", %s}}
    """
        .formatted(name, labels(), compDef, sizing());
  }

  String workload() {
    String records = forEachPod("{'name':'%s','provisioned':true,'memberJoined':true}");
    return """
    {"apiVersion": "workloads.kubeblocks.io/v1", "kind": "InstanceSet",
     "metadata": {"name": "%s-db", "labels": {%s}, "annotations": {"apps.kubeblocks.io/replicas-status": "%s"}},
     "spec": {%s, "podManagementPolicy": "Parallel", "selector": {"matchLabels": {%2$s}},
              "template": {"metadata": {"labels": {%2$s}}, "spec": %s}}}
    """
        .formatted(
            name,
            labels(),
            ("{'status':[" + records + "]}").replace("'", "\\\""),
            sizing(),
            podSpec());
  }

  String workloadStatus() {
    return """
    {"observedGeneration": 1, "replicas": %d, "readyReplicas": %1$d, "instanceStatus": [%s]}
    """
        .formatted(
            voters.founders.size(), forEachPod("{\"podName\": \"%s\", \"role\": \"follower\"}"));
  }

  String pod(int ordinal, JsonNode workload) {
    return """
    {"apiVersion": "v1", "kind": "Pod",
     "metadata": {"name": "%s-db-%d", "labels": {%s, "kubeblocks.io/role": "follower"},
       "ownerReferences": [{"apiVersion": "workloads.kubeblocks.io/v1", "kind": "InstanceSet",
                            "name": "%1$s-db", "uid": %s, "controller": true}]},
     "spec": %s}
    """
        .formatted(name, ordinal, labels(), workload.at("/metadata/uid"), podSpec());
  }

  String podStatus(int ordinal) {
    String conditions =
        Stream.of("Initialized", "Ready", "ContainersReady", "PodScheduled")
            .map(type -> "{\"type\": \"" + type + "\", \"status\": \"True\"}")
            .collect(Collectors.joining(","));
    return """
    {"phase": "Running", "podIP": "%s", "podIPs": [{"ip": "%1$s"}], "conditions": [%s], "qosClass": "BestEffort",
     "containerStatuses": [{"name": "%s", "ready": true, "restartCount": 0, "image": "example.invalid/db:1",
                            "imageID": "example.invalid/db@sha256:%s", "state": {"running": {}}}]}
    """
        .formatted(voters.subnet.address(ordinal), conditions, voters.engine(), "0".repeat(64));
  }

  private String forEachPod(String form) {
    return voters.founders.stream()
        .map(ordinal -> form.formatted(name + "-db-" + ordinal))
        .collect(Collectors.joining(","));
  }

  private String labels() {
    return """
    "app.kubernetes.io/managed-by": "kubeblocks", "app.kubernetes.io/instance": "%s",
    "apps.kubeblocks.io/component-name": "db", "kbguard.io/injected": "true"
    """
        .formatted(name);
  }

  private String sizing() {
    return """
    "replicas": %d, "volumeClaimTemplates": [{"name": "data",
      "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "20Gi"}}}}]
    """
        .formatted(voters.founders.size());
  }

  private String podSpec() {
    String port = "\"ports\": [{\"name\": \"client\", \"containerPort\": %d}]";
    String step = "\"args\": [\"join\", \"--engine=%s\", \"--client-port=%d\"]";
    String agent = "\"args\": [\"--actions=%s\"]";
    return """
    {"initContainers": [%s], "containers": [%s, %s],
     "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data-%s-db"}},
                 {"name": "scripts", "configMap": {"name": "%4$s-db-scripts"}}]}
    """
        .formatted(
            container("kbguard-join", step.formatted(voters.engine(), Voters.CLIENT_PORT)),
            container(voters.engine(), port.formatted(Voters.CLIENT_PORT)),
            container("kbagent", agent.formatted("/scripts/action.sh;".repeat(60))),
            name);
  }

  private String container(String title, String fields) {
    String variables =
        IntStream.range(0, VARIABLES)
            .mapToObj(
                n ->
                    "{\"name\": \"SETTING_%d\", \"value\": \"%s-db-headless.svc\"}"
                        .formatted(n, name))
            .collect(Collectors.joining(","));
    return """
    {"name": "%s", "image": "example.invalid/%1$s:1", %s, "env": [%s],
     "volumeMounts": [{"name": "data", "mountPath": "/data"}, {"name": "scripts", "mountPath": "/scripts"}]}
    """
        .formatted(title, fields, variables);
  }
}

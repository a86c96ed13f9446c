package io.kbguard.rules.pod;

import io.kbguard.rules.model.OpsDefinition;
import io.kbguard.rules.tree.Node;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Builds the commands of an OpsDefinition, each with what KubeBlocks gives its pod. */
record OperationJobs(OpsDefinition operation) {
  List<Job> all() {
    List<Job> jobs = new ArrayList<>();
    for (Node action : operation.spec().get("actions").items()) {
      String title = "the action `" + action.get("name").text() + "`";
      Node exec = action.get("exec");
      if (exec.get("command").isList()) {
        ContainerContext target =
            Job.execContext(operation.definitions(), exec.get("containerName").text());
        jobs.add(job(JobStage.EXEC, title, exec, target, Set.copyOf(variables(exec))));
      }
      Node workload = action.get("workload");
      for (Node container : workload.get("podSpec", "initContainers").items()) {
        jobs.add(
            job(
                JobStage.OPERATION,
                title,
                container,
                context(workload, container, true),
                Set.of()));
      }
      for (Node container : workload.get("podSpec", "containers").items()) {
        jobs.add(
            job(
                JobStage.OPERATION,
                title,
                container,
                context(workload, container, false),
                Set.of()));
      }
    }
    return List.copyOf(jobs);
  }

  private Job job(
      JobStage stage, String title, Node node, ContainerContext context, Set<String> expandable) {
    return new Job(
        stage,
        Job.entry(title, node, context, operation.resource(), operation.addon()),
        operation.definitions(),
        expandable);
  }

  /** KubeBlocks adds nothing to an init container. */
  private ContainerContext context(Node workload, Node container, boolean isInit) {
    Map<String, String> environment = new HashMap<>();
    ContainerContext.addTo(environment, container.get("env").items());
    List<Mount> mounts = new ArrayList<>();
    container
        .each("volumeMounts")
        .forEach(
            mount -> mounts.add(Mount.ofPod(workload.get("podSpec"), mount, operation.addon())));
    boolean open = !container.get("envFrom").items().isEmpty();
    if (!isInit) {
      Job.provide(environment, variables(workload));
      operation
          .extractorOf(workload)
          .each("volumeMounts")
          .forEach(mount -> mounts.add(Job.borrowed(mount, operation.definitions())));
      mounts.add(Mount.opaque(Job.OPERATION_TOOLS));
      open |=
          operation.definitions().isEmpty()
              && operation
                  .spec()
                  .each("componentInfos")
                  .anyMatch(info -> info.get("serviceName").hasText());
    }
    return new ContainerContext(
        Node.texts(List.of(container.get("image"))),
        mounts,
        environment,
        open,
        container.get("workingDir").text());
  }

  private List<String> variables(Node action) {
    List<String> names = new ArrayList<>(JobStage.OPERATION.variables(""));
    names.addAll(operation.parameters());
    names.addAll(operation.extractorOf(action).get("env").textsOf("name"));
    for (Node info : operation.spec().get("componentInfos").items()) {
      names.add("KB_COMP_SERVICE_VERSION");
      if (info.get("accountName").hasText()) {
        names.addAll(JobStage.OPERATION_ACCOUNT);
      }
      if (info.get("serviceName").hasText()) {
        names.add("KB_COMP_SVC_NAME");
        operation.definitions().stream()
            .flatMap(definition -> definition.spec().each("services"))
            .filter(service -> service.get("name").text().equals(info.get("serviceName").text()))
            .flatMap(service -> service.get("spec", "ports").textsOf("name").stream())
            .forEach(
                port ->
                    names.add(
                        "KB_COMP_SVC_PORT_" + port.replace('-', '_').toUpperCase(Locale.ROOT)));
      }
    }
    return names;
  }
}

package io.kbguard.rules.reference;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.BackupMethod;
import io.kbguard.rules.model.Container;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.LifecycleAction;
import io.kbguard.rules.model.OpsDefinition;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.model.Var;
import io.kbguard.rules.pod.Job;
import io.kbguard.rules.pod.JobStage;
import io.kbguard.rules.tree.Node;
import java.util.List;
import java.util.Optional;

/** A container's name that no container of the pod has. */
public final class MissingContainer implements Rule {
  @Override
  public String id() {
    return "missing-container";
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    for (Definition definition : TargetPods.of(resource, addon)) {
      List<String> regular = definition.containers().stream().map(Container::name).toList();
      for (LifecycleAction action : LifecycleAction.in(resource)) {
        Node name = action.exec().get("container");
        if (!action.name().equals("availableProbe")) {
          require(name, regular, "`" + action.name() + "`", findings)
              .ifPresent(
                  finding ->
                      finding.effect(
                          "KubeBlocks cannot build the action sidecar, so no pod appears; an init"
                              + " container does not count"));
        }
      }
    }
    addon.definition(resource).ifPresent(definition -> checkPod(definition, findings));
    Job.in(resource, addon).stream()
        .filter(job -> job.stage() == JobStage.EXEC)
        .forEach(
            job ->
                checkTarget(
                    job.entry().node().get("container").or(job.entry().node().get("containerName")),
                    job.targets(),
                    job.entry().title(),
                    findings));
    BackupMethod.in(resource)
        .forEach(
            method ->
                checkTarget(
                    method.target().get("containerPort", "containerName"),
                    method.definitions(addon),
                    "the backup target",
                    findings));
    if (resource.is(ResourceKind.OPS_DEFINITION)) {
      checkOperation(new OpsDefinition(resource, addon), findings);
    }
  }

  private static void checkOperation(OpsDefinition operation, FindingCollector findings) {
    operation
        .spec()
        .each("podInfoExtractors")
        .flatMap(each -> each.each("env"))
        .forEach(
            env ->
                checkTarget(
                    env.get("valueFrom", "envRef", "targetContainerName"),
                    operation.definitions(),
                    "`" + env.get("name").text() + "`",
                    findings));
  }

  private static void checkTarget(
      Node name, List<Definition> targets, String user, FindingCollector findings) {
    if (!targets.isEmpty() && !name.text().equals(Container.AGENT)) {
      require(
              name,
              targets.stream()
                  .flatMap(each -> each.allContainers().stream())
                  .map(Container::name)
                  .toList(),
              user,
              findings)
          .ifPresent(finding -> finding.effect("the backup, the restore or the operation fails"));
    }
  }

  private static void checkPod(Definition definition, FindingCollector findings) {
    Node spec = definition.spec();
    List<String> declared = definition.allContainers().stream().map(Container::name).toList();
    for (Node entry : spec.get("hostNetwork", "containerPorts").items()) {
      require(entry.get("container"), declared, "`hostNetwork`", findings)
          .ifPresent(finding -> finding.effect("the definition stays Unavailable"));
    }
    Node exporter = spec.get("exporter", "containerName");
    if (!TargetPods.isSwitchedOff(exporter.text(), definition)) {
      require(exporter, declared, "`exporter`", findings)
          .ifPresent(
              finding ->
                  finding
                      .atMost(Severity.WARNING)
                      .effect("no metrics are scraped, and `disableExporter` removes nothing"));
    }
    spec.get("runtime")
        .walk(
            node -> {
              if (node.key().equals("resourceFieldRef")
                  && !node.get("containerName").text().equals(Container.AGENT)) {
                require(node.get("containerName"), declared, "`resourceFieldRef`", findings)
                    .ifPresent(finding -> finding.effect("the kubelet cannot start the pod"));
              }
            });
    checkInherited(definition, findings);
    definition.vars().stream()
        .filter(each -> each.comesFrom("hostNetworkVarRef"))
        .toList()
        .forEach(each -> checkVar(definition, each, findings));
  }

  /** A backup's job copies the first container's {@code env} into a pod with other containers. */
  private static void checkInherited(Definition definition, FindingCollector findings) {
    definition.containers().stream()
        .limit(1)
        .flatMap(first -> first.node().each("env"))
        .filter(env -> env.get("valueFrom", "resourceFieldRef", "containerName").hasText())
        .filter(
            env ->
                BackupMethod.of(definition).stream()
                    .anyMatch(
                        method ->
                            method
                                .actionSet(definition.addon())
                                .filter(each -> each.spec().get("backup", "backupData").isMap())
                                .isPresent()))
        .forEach(
            env -> {
              Node name = env.get("valueFrom", "resourceFieldRef", "containerName");
              findings
                  .warning(
                      name,
                      "the `resourceFieldRef` of `%s` names the container `%s`, which a backup's"
                          + " pod does not have",
                      env.get("name").text(),
                      name.text())
                  .effect("the backup's job inherits the variable, and the kubelet cannot start it")
                  .help("remove `containerName`; the container itself is the default");
            });
  }

  private static void checkVar(Definition definition, Var variable, FindingCollector findings) {
    Node container = variable.source().get("container");
    List<String> names =
        definition.referents(variable).stream()
            .flatMap(each -> each.allContainers().stream())
            .map(Container::name)
            .toList();
    if (!names.isEmpty() && !container.get("name").text().equals(Container.AGENT)) {
      require(container.get("name"), names, "`" + variable.name() + "`", findings)
          .ifPresent(
              finding ->
                  finding
                      .effect("the variable gets no value")
                      .atMost(
                          variable.tolerates(container.get("port"))
                              ? Severity.NOTE
                              : Severity.ERROR));
    }
  }

  private static Optional<FindingCollector.Draft> require(
      Node name, List<String> containers, String user, FindingCollector findings) {
    if (!name.hasText() || containers.contains(name.text())) {
      return Optional.empty();
    }
    return Optional.of(
        findings
            .error(
                name, "%s names the container `%s`, which the pod does not have", user, name.text())
            .suggest(name, containers, "add the container"));
  }
}

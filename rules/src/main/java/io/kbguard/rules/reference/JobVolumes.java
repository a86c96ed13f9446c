package io.kbguard.rules.reference;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.BackupMethod;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.OpsDefinition;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.pod.ContainerFiles;
import io.kbguard.rules.pod.Job;
import io.kbguard.rules.pod.JobStage;
import io.kbguard.rules.pod.ScriptFindings;
import io.kbguard.rules.tree.Node;
import java.util.List;
import java.util.stream.Stream;

/** Checks the volumes that backups and operations take from their target's pod. */
final class JobVolumes {
  private JobVolumes() {}

  static void check(Resource resource, Addon addon, FindingCollector findings) {
    for (BackupMethod method : BackupMethod.in(resource)) {
      Stream.concat(
              method.node().each("targetVolumes", "volumes"),
              method.mounts().stream().map(mount -> mount.get("name")))
          .forEach(
              name ->
                  require(
                      name,
                      "the backup method `" + method.name() + "`",
                      method.definitions(addon),
                      findings));
    }
    if (resource.is(ResourceKind.OPS_DEFINITION)) {
      checkOperation(new OpsDefinition(resource, addon), findings);
    }
    Job.in(resource, addon).stream()
        .filter(
            job ->
                job.stage() == JobStage.BACKUP
                    && !job.entry().node().get("runOnTargetPodNode").isTrue())
        .forEach(job -> checkUnmounted(job, BackupMethod.using(resource, addon), findings));
  }

  private static void require(
      Node name, String user, List<Definition> targets, FindingCollector findings) {
    List<String> volumes = targets.stream().flatMap(each -> each.podVolumes().stream()).toList();
    if (name.hasText() && !targets.isEmpty() && !volumes.contains(name.text())) {
      findings
          .warning(
              name,
              "%s names the volume `%s`, which the target's pod does not have",
              user,
              name.text())
          .effect(
              "unless the Cluster adds that volume, the job works on an empty folder, or no"
                  + " snapshot is taken")
          .suggest(name, volumes, "remove the entry");
    }
  }

  private static void checkOperation(OpsDefinition operation, FindingCollector findings) {
    operation
        .spec()
        .each("podInfoExtractors")
        .forEach(
            extractor ->
                extractor
                    .each("volumeMounts")
                    .forEach(
                        mount ->
                            require(
                                mount.get("name"),
                                "`" + extractor.get("name").text() + "`",
                                operation.definitions(),
                                findings)));
    for (Node action : operation.spec().get("actions").items()) {
      Node pod = action.get("workload", "podSpec");
      List<String> volumes =
          Stream.of(
                  pod.get("volumes").textsOf("name"),
                  operation.extractorOf(action.get("workload")).get("volumeMounts").textsOf("name"),
                  List.of("ops-utils"))
              .flatMap(List::stream)
              .toList();
      Stream.concat(pod.each("initContainers"), pod.each("containers"))
          .flatMap(container -> container.each("volumeMounts"))
          .map(mount -> mount.get("name"))
          .filter(name -> name.hasText() && !volumes.contains(name.text()))
          .forEach(
              name ->
                  findings
                      .error(
                          name,
                          "the action `%s` mounts the volume `%s`, which its pod does not have",
                          action.get("name").text(),
                          name.text())
                      .effect("the API server rejects the operation's pod")
                      .help(
                          "declare it in `podSpec.volumes`, or take it from the target in"
                              + " `podInfoExtractors`"));
    }
  }

  /** A backup's job gets its target's volumes only on the target's node. */
  private static void checkUnmounted(
      Job job, List<BackupMethod> methods, FindingCollector findings) {
    List<String> folders =
        methods.stream()
            .flatMap(method -> method.mounts().stream())
            .map(mount -> ContainerFiles.normalise(mount.get("mountPath").text()))
            .toList();
    job.entry()
        .trace()
        .firstLive(
            step ->
                step.program().matches("cd|tar")
                    && step.words().stream()
                        .anyMatch(
                            word ->
                                folders.stream()
                                    .anyMatch(folder -> (word + "/").startsWith(folder + "/"))))
        .filter(
            step ->
                job.entry().trace().firstLive(other -> other.program().equals("mkdir")).isEmpty())
        .ifPresent(
            step ->
                ScriptFindings.at(
                        findings,
                        Severity.WARNING,
                        step.place(),
                        "%s reads the target's volume, but does not set `runOnTargetPodNode`",
                        job.entry().title())
                    .effect("the volume is not mounted, so the backup fails or is empty")
                    .help("set `runOnTargetPodNode: true`"));
  }
}

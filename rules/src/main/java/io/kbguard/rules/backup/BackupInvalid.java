package io.kbguard.rules.backup;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Fix;
import io.kbguard.rules.NameHints;
import io.kbguard.rules.Rule;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.BackupMethod;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.pod.EntryPoint;
import io.kbguard.rules.pod.Job;
import io.kbguard.rules.pod.JobStage;
import io.kbguard.rules.shell.trace.Trace;
import io.kbguard.rules.tree.Node;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * An ActionSet, a backup method or a schedule that KubeBlocks accepts, and then cannot carry out.
 */
public final class BackupInvalid implements Rule {
  private static final List<String> TYPES =
      List.of("Full", "Incremental", "Differential", "Continuous", "Selective");
  private static final String INFO_FILE = "DP_BACKUP_INFO_FILE";
  private static final String UNAVAILABLE =
      "the template stays Unavailable, so no Cluster gets a backup policy";
  private static final String FAILS = "every backup by this method fails";

  @Override
  public String id() {
    return "backup-invalid";
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    Node spec = resource.spec();
    switch (resource.kind().orElseThrow()) {
      case ACTION_SET -> checkActionSet(resource, addon, findings);
      case BACKUP_POLICY_TEMPLATE -> {
        BackupMethod.in(resource).forEach(method -> checkMethod(method, addon, findings));
        checkSchedules(resource, addon, findings);
      }
      case CLUSTER, OPS_REQUEST -> Schedules.check(spec.get("backup"), findings);
      case BACKUP -> Schedules.check(spec, findings);
      default -> {}
    }
  }

  private static void checkActionSet(Resource actionSet, Addon addon, FindingCollector findings) {
    Node spec = actionSet.spec();
    Node type = spec.get("backupType");
    if (type.hasText() && !TYPES.contains(type.text())) {
      findings
          .error(type, "`backupType` is `%s`, which does not exist", type.text())
          .effect("every backup fails with \"unsupported backup type\"")
          .help(NameHints.suggest(type.text(), TYPES, "remove the field"))
          .fix(Fix.spelling(type, TYPES));
    }
    Stream.of(
            spec.each("backup", "preBackup"),
            spec.each("backup", "postBackup"),
            spec.each("restore", "postReady"))
        .flatMap(steps -> steps)
        .filter(step -> step.isMap() && step.get("job").isPresent() == step.get("exec").isPresent())
        .forEach(
            step ->
                findings
                    .error(
                        step,
                        "a step of `%s` must have either `job` or `exec`",
                        step.parent().orElseThrow().key())
                    .effect("the backup or the restore fails, or leaves out a command")
                    .help("give each command a step of its own"));
    for (Job job : Job.in(actionSet, addon)) {
      if (job.entry().node().key().equals("backupData")
          && !type.text().equals("Continuous")
          && neverReports(job.entry())) {
        findings
            .warning(
                job.entry().node(),
                "`backup.backupData` never writes the file that `%s` names",
                INFO_FILE)
            .effect("KubeBlocks' sidecar waits for that file, so the backup stays Running")
            .help("end the script with `echo '{\"totalSize\": \"...\"}' > \"$" + INFO_FILE + "\"`");
      }
    }
    checkPort(actionSet, addon, findings);
  }

  /** A command that is no script of the addon's, or that runs the image's, may write the file. */
  private static boolean neverReports(EntryPoint job) {
    Trace trace = job.trace();
    return !trace.blind()
        && !trace.runs().isEmpty()
        && trace.calls().stream()
            .allMatch(call -> call.step().followed() || !call.name().matches(".*\\.(sh|py)"))
        && trace.runs().stream().noneMatch(run -> run.holder().text().contains(INFO_FILE));
  }

  /** The ActionSet's {@code env} comes after KubeBlocks' own, and so wins. */
  private static void checkPort(Resource actionSet, Addon addon, FindingCollector findings) {
    boolean portMoves =
        BackupMethod.using(actionSet, addon).stream()
            .flatMap(method -> method.definitions(addon).stream())
            .anyMatch(definition -> definition.spec().get("hostNetwork").isMap());
    actionSet
        .spec()
        .each("env")
        .filter(
            env ->
                portMoves
                    && env.get("name").text().equals("DP_DB_PORT")
                    && env.get("value").text().matches("[0-9]+"))
        .forEach(
            env ->
                findings
                    .warning(
                        env.get("name"),
                        "`env` fixes `DP_DB_PORT`, although the target's port changes on the host's"
                            + " network")
                    .effect("the backup of a Cluster on the host's network calls the wrong port")
                    .help("remove the entry, since KubeBlocks sets the pod's real port"));
  }

  private static void checkMethod(BackupMethod method, Addon addon, FindingCollector findings) {
    Node node = method.node();
    Node name = node.get("name");
    List<String> volumes = Node.texts(node.get("targetVolumes", "volumes").items());
    if (!node.get("snapshotVolumes").isTrue() && !node.get("actionSetName").hasText()) {
      findings
          .error(
              name,
              "the backup method `%s` names no ActionSet, and takes no snapshot",
              method.name())
          .effect(UNAVAILABLE)
          .help("set `actionSetName`, or `snapshotVolumes: true`");
    }
    if (node.get("snapshotVolumes").isTrue() && volumes.isEmpty()) {
      findings
          .error(
              name, "the backup method `%s` takes a snapshot, but names no volume", method.name())
          .effect(FAILS)
          .help("list the volumes in `targetVolumes.volumes`");
    }
    Optional<Resource> actionSet = method.actionSet(addon);
    boolean mounted =
        actionSet.stream()
            .flatMap(each -> Job.in(each, addon).stream())
            .anyMatch(
                job ->
                    job.stage() == JobStage.BACKUP
                        && job.entry().node().get("runOnTargetPodNode").isTrue());
    method.mounts().stream()
        .map(mount -> mount.get("name"))
        .filter(mount -> mounted && !volumes.isEmpty() && !volumes.contains(mount.text()))
        .forEach(
            mount ->
                findings
                    .error(
                        mount,
                        "the backup method `%s` mounts `%s`, which its `volumes` leave out",
                        method.name(),
                        mount.text())
                    .effect("the API server rejects the backup's job")
                    .help("add it to `targetVolumes.volumes`, or remove that list"));
    actionSet.ifPresent(each -> checkUse(method, each, findings));
  }

  private static void checkUse(BackupMethod method, Resource actionSet, FindingCollector findings) {
    Node node = method.node();
    if (actionSet.spec().get("backupType").text().equals("Incremental")
        && !node.get("compatibleMethod").hasText()) {
      findings
          .warning(
              node.get("name"),
              "the incremental backup method `%s` has no `compatibleMethod`",
              method.name())
          .effect("KubeBlocks finds no full backup to build on, so the first backup fails")
          .help("name the full method that it continues");
    }
    if (actionSet.spec().get("restore", "prepareData").isMap()
        && !node.get("targetVolumes").isMap()) {
      findings
          .warning(
              node.get("name"),
              "the backup method `%s` has no `targetVolumes`, but its ActionSet restores with"
                  + " `prepareData`",
              method.name())
          .effect("the restore has no volume to fill, so the new Cluster starts empty")
          .help("name the data volume in `targetVolumes.volumeMounts`");
    }
  }

  private static void checkSchedules(Resource template, Addon addon, FindingCollector findings) {
    Set<String> seen = new HashSet<>();
    for (Node schedule : template.spec().get("schedules").items()) {
      Schedules.check(schedule, findings);
      Node name =
          schedule.get("name").hasText() ? schedule.get("name") : schedule.get("backupMethod");
      if (name.hasText() && !seen.add(name.text())) {
        findings
            .error(name, "two schedules go by the name `%s`", name.text())
            .effect(UNAVAILABLE)
            .help("give each a `name` of its own");
      }
      BackupMethod.in(template).stream()
          .filter(method -> method.name().equals(schedule.get("backupMethod").text()))
          .flatMap(method -> method.actionSet(addon).stream())
          .map(actionSet -> Node.texts(actionSet.spec().get("backup", "withParameters").items()))
          .forEach(
              accepted ->
                  schedule
                      .each("parameters")
                      .map(each -> each.get("name"))
                      .filter(
                          parameter -> parameter.hasText() && !accepted.contains(parameter.text()))
                      .forEach(
                          parameter ->
                              findings
                                  .error(
                                      parameter,
                                      "the schedule passes `%s`, which is not in its ActionSet's"
                                          + " `withParameters`",
                                      parameter.text())
                                  .effect(UNAVAILABLE)
                                  .suggest(parameter, accepted, "declare it there")));
    }
  }
}

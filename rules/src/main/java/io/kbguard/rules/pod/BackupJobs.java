package io.kbguard.rules.pod;

import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.AddonScope;
import io.kbguard.rules.model.BackupMethod;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.tree.Node;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Builds the commands of an ActionSet, each with what KubeBlocks gives its pod. */
final class BackupJobs {
  private final Resource actionSet;
  private final Addon addon;
  private final List<BackupMethod> methods;
  private final List<Definition> targets;
  private final List<Job> jobs = new ArrayList<>();

  BackupJobs(Resource actionSet, Addon addon) {
    this.actionSet = actionSet;
    this.addon = addon;
    methods = BackupMethod.using(actionSet, addon);
    targets =
        methods.stream().flatMap(method -> method.definitions(addon).stream()).distinct().toList();
  }

  List<Job> all() {
    Node backup = actionSet.spec().get("backup");
    Node restore = actionSet.spec().get("restore");
    backup.each("preBackup").forEach(step -> addStep(step, JobStage.BACKUP, backup));
    add(backup.get("backupData"), JobStage.BACKUP, backup);
    backup.each("postBackup").forEach(step -> addStep(step, JobStage.BACKUP, backup));
    add(backup.get("preDelete"), JobStage.PRE_DELETE, Node.absent());
    add(restore.get("prepareData"), JobStage.PREPARE_DATA, restore);
    restore.each("postReady").forEach(step -> addStep(step, JobStage.POST_READY, restore));
    return List.copyOf(jobs);
  }

  private void addStep(Node step, JobStage stage, Node phase) {
    add(step.get("job"), stage, phase);
    add(step.get("exec"), JobStage.EXEC, phase);
  }

  private void add(Node job, JobStage stage, Node phase) {
    if (!job.get("command").isList()) {
      return;
    }
    ContainerContext context =
        stage == JobStage.EXEC
            ? Job.execContext(targets, job.get("container").text())
            : context(job, stage, phase);
    String title = "`" + job.pathFrom(actionSet.spec()).replace("[]", "") + "`";
    jobs.add(new Job(stage, Job.entry(title, job, context, actionSet, addon), targets, Set.of()));
  }

  private ContainerContext context(Node job, JobStage stage, Node phase) {
    Map<String, String> environment = new HashMap<>();
    boolean open =
        targets.isEmpty()
            || addon.scope() == AddonScope.CLUSTER
            || !actionSet.spec().get("envFrom").items().isEmpty();
    if (stage != JobStage.PREPARE_DATA) {
      ContainerContext inherited = Job.execContext(targets, "");
      Job.provide(environment, inherited.environment().keySet());
      open |= inherited.openEnvironment();
      if (methods.isEmpty()
          || methods.stream().anyMatch(each -> each.target().get("account").hasText())) {
        Job.provide(environment, JobStage.BACKUP_ACCOUNT);
      }
    }
    Job.provide(environment, stage.variables(actionSet.spec().get("backupType").text()));
    ContainerContext.addTo(environment, actionSet.spec().get("env").items());
    Job.provide(environment, Node.texts(phase.get("withParameters").items()));
    methods.forEach(method -> Job.provide(environment, method.node().get("env").textsOf("name")));
    boolean mounted = stage == JobStage.PREPARE_DATA || job.get("runOnTargetPodNode").isTrue();
    List<Mount> mounts =
        methods.stream()
            .filter(any -> mounted)
            .flatMap(
                method ->
                    method.mounts().stream()
                        .map(mount -> Job.borrowed(mount, method.definitions(addon))))
            .toList();
    return new ContainerContext(
        Node.texts(List.of(job.get("image"))), mounts, environment, open, "");
  }
}

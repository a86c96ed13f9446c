package io.kbguard.rules.pod;

import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Container;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.OpsDefinition;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.tree.Node;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A command of an ActionSet or an OpsDefinition.
 *
 * @param targets the definitions of the pods that it works on. None is known if they are out of
 *     sight
 * @param expandable further names that {@code $(NAME)} can stand for, though no shell sees them
 */
public record Job(
    JobStage stage, EntryPoint entry, List<Definition> targets, Set<String> expandable) {
  /** Where KubeBlocks mounts its own tools into an operation's containers. */
  public static final String OPERATION_TOOLS = "/scripts";

  private record JobList(List<Job> jobs) {}

  /** Returns the jobs of an object of any kind. */
  public static List<Job> in(Resource resource, Addon addon) {
    if (!resource.is(ResourceKind.ACTION_SET) && !resource.is(ResourceKind.OPS_DEFINITION)) {
      return List.of();
    }
    return addon
        .shared(
            JobList.class,
            resource,
            () ->
                new JobList(
                    resource.is(ResourceKind.ACTION_SET)
                        ? new BackupJobs(resource, addon).all()
                        : new OperationJobs(new OpsDefinition(resource, addon)).all()))
        .jobs();
  }

  /** Returns the job that an entry point belongs to, if it belongs to one. */
  public static Optional<Job> of(EntryPoint entry, Addon addon) {
    return in(entry.owner(), addon).stream().filter(job -> job.entry.equals(entry)).findFirst();
  }

  static EntryPoint entry(
      String title, Node node, ContainerContext context, Resource owner, Addon addon) {
    return new EntryPoint(
        EntryPoint.Trigger.JOB,
        title,
        node,
        new Container(node, false).commandLine(),
        context,
        owner,
        addon);
  }

  /** Returns the container that an exec runs in, as far as the definitions that have it agree. */
  static ContainerContext execContext(List<Definition> targets, String container) {
    List<ContainerContext> contexts =
        targets.stream()
            .flatMap(
                each ->
                    each.containerOrFirst(container).stream()
                        .map(found -> ContainerContext.of(each, found)))
            .toList();
    if (contexts.size() == 1) {
      return contexts.get(0);
    }
    Map<String, String> environment = new HashMap<>();
    contexts.forEach(each -> provide(environment, each.environment().keySet()));
    return new ContainerContext(
        contexts.stream().flatMap(each -> each.images().stream()).distinct().toList(),
        contexts.stream().flatMap(each -> each.mounts().stream()).toList(),
        environment,
        contexts.isEmpty() || contexts.stream().anyMatch(ContainerContext::openEnvironment),
        "");
  }

  /** Sets variables whose values are not known. */
  static void provide(Map<String, String> environment, Collection<String> names) {
    names.forEach(name -> environment.put(name, "${" + name + "}"));
  }

  /** Returns a mount of a target pod's volume, with its files where the targets agree on them. */
  static Mount borrowed(Node mount, List<Definition> targets) {
    List<Mount> all =
        targets.stream().map(each -> Mount.of(each, mount)).filter(Mount::known).toList();
    boolean agree = all.stream().map(each -> each.files().keySet()).distinct().count() == 1;
    return agree ? all.get(0) : Mount.opaque(mount.get("mountPath").text());
  }
}

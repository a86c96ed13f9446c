package io.kbguard.rules.shell;

import io.kbguard.rules.model.Action;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Container;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.Kind;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.shell.Entry.Role;
import io.kbguard.rules.tree.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What runs where: the entry points of an object. All rules get the same ones. */
public final class Entries {
  private static final List<String> PROBES =
      List.of("startupProbe", "readinessProbe", "livenessProbe");

  private record All(List<Entry> entries) {}

  private Entries() {}

  /** Returns the entry points that an object of any kind declares. */
  public static List<Entry> of(Resource resource, Addon addon) {
    Optional<Definition> own = addon.definition(resource);
    if (own.isPresent()) {
      return of(own.get());
    }
    if (resource.is(Kind.ACTION_SET) || resource.is(Kind.OPS_DEFINITION)) {
      return addon.shared(All.class, resource, () -> new All(jobs(resource, addon))).entries();
    }
    if (resource.is(Kind.SHARDING_DEFINITION)) {
      return addon.definitions().stream()
          .filter(definition -> definition.shardings().contains(resource))
          .flatMap(each -> Action.in(resource).stream().map(action -> ofAction(each, action)))
          .toList();
    }
    return List.of();
  }

  /** Lets go of the traces of an object. They are large, and few are asked for again. */
  public static void release(Resource resource, Addon addon) {
    of(resource, addon).forEach(Entry::forgetTrace);
  }

  /** Returns the containers' commands, their hooks and probes, and the actions. */
  public static List<Entry> of(Definition definition) {
    return definition
        .addon()
        .shared(All.class, definition, () -> new All(List.copyOf(collect(definition))))
        .entries();
  }

  private static List<Entry> collect(Definition definition) {
    List<Entry> entries = new ArrayList<>();
    for (Container container : definition.allContainers()) {
      if (!container.name().equals(Container.JOIN_STEP)) {
        entries.add(ofStart(definition, container));
        for (Node handler :
            Stream.concat(container.hooks().stream(), container.probes().stream()).toList()) {
          if (handler.get("exec").isMap()) {
            entries.add(ofHandler(definition, container, handler));
          }
        }
      }
    }
    for (Action action : definition.actions()) {
      entries.add(ofAction(definition, action));
    }
    return entries;
  }

  public static Entry ofStart(Definition definition, Container container) {
    String title =
        (container.isInit() ? "the init container `" : "the container `") + container.name() + "`";
    Site site = Site.of(definition, container);
    return shared(definition, Role.START, title, container.node(), container.commandLine(), site);
  }

  /** Returns a probe or a hook. One that is not {@code exec} has no command line. */
  public static Entry ofHandler(Definition definition, Container container, Node handler) {
    boolean probe = PROBES.contains(handler.key());
    return shared(
        definition,
        probe ? Role.PROBE : Role.HOOK,
        "the " + handler.key() + (probe ? "" : " hook") + " of `" + container.name() + "`",
        handler,
        handler.get("exec", "command").items(),
        Site.of(definition, container));
  }

  public static Entry ofAction(Definition definition, Action action) {
    String title = "`" + action.name() + "`";
    Site site = Site.ofActions(definition);
    return shared(definition, Role.ACTION, title, action.node(), action.commandLine(), site);
  }

  private static Entry shared(
      Definition definition, Role role, String title, Node node, List<Node> command, Site site) {
    Addon addon = definition.addon();
    return addon.shared(
        Entry.class,
        List.of(definition, node),
        () -> new Entry(role, title, node, command, site, definition.resource(), addon));
  }

  /** Every {@code command} of an ActionSet or an OpsDefinition starts a job or runs in a pod. */
  private static List<Entry> jobs(Resource resource, Addon addon) {
    List<Node> jobs = new ArrayList<>();
    resource
        .spec()
        .walk(
            node -> {
              if (node.get("command").isList()) {
                jobs.add(node);
              }
            });
    return jobs.stream().map(job -> job(resource, job, addon)).toList();
  }

  private static Entry job(Resource resource, Node job, Addon addon) {
    return new Entry(
        Role.JOB,
        "`" + job.pathFrom(resource.spec()).replace("[]", "") + "`",
        job,
        Stream.concat(job.each("command"), job.each("args")).toList(),
        Site.ofJob(job, Stream.concat(resource.spec().each("env"), job.each("env"))),
        resource,
        addon);
  }
}

package io.kbguard.rules.pod;

import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Container;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.LifecycleAction;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.pod.EntryPoint.Trigger;
import io.kbguard.rules.tree.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What runs where: the entry points of an object. All rules get the same ones. */
public final class EntryPoints {
  private static final List<String> PROBES =
      List.of("startupProbe", "readinessProbe", "livenessProbe");

  private record EntryPointList(List<EntryPoint> entries) {}

  private EntryPoints() {}

  /** Returns the entry points that an object of any kind declares. */
  public static List<EntryPoint> of(Resource resource, Addon addon) {
    Optional<Definition> own = addon.definition(resource);
    if (own.isPresent()) {
      return of(own.get());
    }

    if (resource.is(ResourceKind.SHARDING_DEFINITION)) {
      return addon.definitions().stream()
          .filter(definition -> definition.shardings().contains(resource))
          .flatMap(
              each -> LifecycleAction.in(resource).stream().map(action -> ofAction(each, action)))
          .toList();
    }
    return Job.in(resource, addon).stream().map(Job::entry).toList();
  }

  /** Lets go of the traces of an object. They are large, and few are asked for again. */
  public static void release(Resource resource, Addon addon) {
    of(resource, addon).forEach(EntryPoint::forgetTrace);
  }

  /** Returns the containers' commands, their hooks and probes, and the actions. */
  public static List<EntryPoint> of(Definition definition) {
    return definition
        .addon()
        .shared(
            EntryPointList.class,
            definition,
            () -> new EntryPointList(List.copyOf(collect(definition))))
        .entries();
  }

  private static List<EntryPoint> collect(Definition definition) {
    List<EntryPoint> entries = new ArrayList<>();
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
    for (LifecycleAction action : definition.actions()) {
      entries.add(ofAction(definition, action));
    }
    return entries;
  }

  public static EntryPoint ofStart(Definition definition, Container container) {
    String title =
        (container.isInit() ? "the init container `" : "the container `") + container.name() + "`";
    ContainerContext context = ContainerContext.of(definition, container);
    return shared(
        definition, Trigger.START, title, container.node(), container.commandLine(), context);
  }

  /** Returns a probe or a hook. One that is not {@code exec} has no command line. */
  public static EntryPoint ofHandler(Definition definition, Container container, Node handler) {
    boolean probe = PROBES.contains(handler.key());
    return shared(
        definition,
        probe ? Trigger.PROBE : Trigger.HOOK,
        "the " + handler.key() + (probe ? "" : " hook") + " of `" + container.name() + "`",
        handler,
        handler.get("exec", "command").items(),
        ContainerContext.of(definition, container));
  }

  public static EntryPoint ofAction(Definition definition, LifecycleAction action) {
    String title = "`" + action.name() + "`";
    ContainerContext context = ContainerContext.ofActions(definition);
    return shared(definition, Trigger.ACTION, title, action.node(), action.commandLine(), context);
  }

  private static EntryPoint shared(
      Definition definition,
      Trigger trigger,
      String title,
      Node node,
      List<Node> command,
      ContainerContext context) {
    Addon addon = definition.addon();
    return addon.shared(
        EntryPoint.class,
        List.of(definition, node),
        () -> new EntryPoint(trigger, title, node, command, context, definition.resource(), addon));
  }
}

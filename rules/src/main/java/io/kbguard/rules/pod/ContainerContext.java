package io.kbguard.rules.pod;

import io.kbguard.rules.model.Container;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.LifecycleAction;
import io.kbguard.rules.shell.interpreter.WordExpansion;
import io.kbguard.rules.tree.Node;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A container as its processes find it.
 *
 * @param images every image that it may run. None is known if a ComponentVersion is out of sight
 * @param environment each variable's value, or {@code ${NAME}} where only its presence is known
 * @param openEnvironment whether {@code envFrom} or a controller adds names that are not known
 * @param folder the working folder, or the empty string
 */
public record ContainerContext(
    List<String> images,
    List<Mount> mounts,
    Map<String, String> environment,
    boolean openEnvironment,
    String folder) {
  private static final Set<String> OWN_POD_FIELDS = Set.of("metadata.name", "status.podIP");

  /** Returns the context of a container of the pod. */
  public static ContainerContext of(Definition definition, Container container) {
    return definition
        .addon()
        .shared(
            ContainerContext.class,
            container.node(),
            () ->
                new ContainerContext(
                    definition.imagesOf(container),
                    mounts(definition, container),
                    environment(
                        Stream.concat(definition.spec().each("vars"), container.node().each("env"))
                            .toList()),
                    !container.node().get("envFrom").items().isEmpty(),
                    container.node().get("workingDir").text()));
  }

  /**
   * Returns the agent's sidecar. Actions share one image and each other's {@code env}, and get the
   * mounts of one container but not its env.
   */
  public static ContainerContext ofActions(Definition definition) {
    return definition.addon().shared(ContainerContext.class, definition, () -> agent(definition));
  }

  private static ContainerContext agent(Definition definition) {
    List<Node> execs = definition.actionsInPods().map(LifecycleAction::exec).toList();
    Map<String, String> environment =
        environment(
            Stream.concat(
                    definition.spec().each("vars"),
                    execs.stream().flatMap(exec -> exec.each("env")))
                .toList());
    List.of("KB_AGENT_NAMESPACE", "KB_AGENT_POD_UID", "KB_AGENT_NODE_NAME")
        .forEach(name -> environment.put(name, "${" + name + "}"));
    environment.put("KB_AGENT_POD_NAME", ContainerFiles.OWN_POD);
    List<Node> named = new ArrayList<>(execs.stream().map(exec -> exec.get("image")).toList());
    List<String> keys =
        definition.actions().stream().map(action -> Definition.imageKey(action.name())).toList();
    for (String version : keys.isEmpty() ? List.<String>of() : definition.serviceVersions()) {
      Map<String, Node> released = definition.images(version);
      keys.forEach(key -> named.add(released.getOrDefault(key, Node.absent())));
    }
    List<String> images = Node.texts(named).stream().distinct().toList();
    List<Mount> mounts =
        execs.stream()
            .map(exec -> definition.container(exec.get("container").text()))
            .filter(Optional::isPresent)
            .findFirst()
            .flatMap(found -> found)
            .map(container -> of(definition, container).mounts())
            .orElse(List.of());
    return new ContainerContext(images, mounts, environment, false, "");
  }

  private static List<Mount> mounts(Definition definition, Container container) {
    return container.mounts().stream().map(mount -> Mount.of(definition, mount)).toList();
  }

  private static Map<String, String> environment(List<Node> entries) {
    Map<String, String> values = new HashMap<>();
    addTo(values, entries);
    return values;
  }

  /** Adds the entries of an {@code env} to the variables that come before them. */
  static void addTo(Map<String, String> values, List<Node> entries) {
    for (Node entry : entries) {
      String name = entry.get("name").text();
      if (OWN_POD_FIELDS.contains(entry.get("valueFrom", "fieldRef", "fieldPath").text())) {
        values.put(name, ContainerFiles.OWN_POD);
      } else if (entry.get("valueFrom").isPresent() || entry.get("expression").isPresent()) {
        values.put(name, "${" + name + "}");
      } else {
        values.put(
            name,
            WordExpansion.bounded(ContainerFiles.substitute(entry.get("value").text(), values)));
      }
    }
  }

  /** Returns the innermost mount that an absolute path lies in. */
  public Optional<Mount> mountOf(String path) {
    Mount innermost = null;
    for (Mount mount : mounts) {
      if (mount.contains(path)
          && (innermost == null || mount.path().length() > innermost.path().length())) {
        innermost = mount;
      }
    }
    return Optional.ofNullable(innermost);
  }

  /** Returns the addon's file at an absolute path that has been normalised. */
  public Optional<Mount.MountedFile> file(String path) {
    return mountOf(path).map(mount -> mount.files().get(path));
  }

  /** Returns the text of each of the addon's files, by its path. */
  public Map<String, Node> files() {
    Map<String, Node> files = new LinkedHashMap<>();
    mounts.forEach(mount -> mount.files().forEach((path, file) -> files.put(path, file.text())));
    return files;
  }
}

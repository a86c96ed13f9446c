package io.kbguard.rules.model;

import io.kbguard.rules.tree.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A lifecycle action of a definition or a sharding, or a config's {@code reconfigure}. */
public record LifecycleAction(Node node) {
  /** The fields of a ComponentDefinition's {@code lifecycleActions}. */
  public static final List<String> NAMES =
      List.of(
          "postProvision",
          "preTerminate",
          "roleProbe",
          "availableProbe",
          "switchover",
          "memberJoin",
          "memberLeave",
          "readonly",
          "readwrite",
          "dataDump",
          "dataLoad",
          "reconfigure",
          "accountProvision");

  private static final List<String> SHARD_NAMES =
      List.of("postProvision", "preTerminate", "shardAdd", "shardRemove");

  /** Returns every action that an object declares. */
  public static List<LifecycleAction> in(Resource resource) {
    Node spec = resource.spec();
    List<String> names = resource.is(ResourceKind.SHARDING_DEFINITION) ? SHARD_NAMES : NAMES;
    List<LifecycleAction> actions = new ArrayList<>();
    for (Node field : spec.get("lifecycleActions").fields()) {
      if (field.isMap() && names.contains(field.key())) {
        actions.add(new LifecycleAction(field));
      }
    }
    for (FileTemplate file : FileTemplate.in(resource)) {
      Node reconfigure = file.node().get("reconfigure");
      if (reconfigure.isMap()) {
        actions.add(new LifecycleAction(reconfigure));
      }
    }
    return List.copyOf(actions);
  }

  public String name() {
    return node.key();
  }

  /** Whether it stands under {@code lifecycleActions}, where a release can set its image. */
  public boolean isLifecycle() {
    return node.parent().filter(parent -> parent.key().equals("lifecycleActions")).isPresent();
  }

  /** Whether the agent runs it on a timer, without the controller's checks. */
  public boolean isProbe() {
    return name().endsWith("Probe");
  }

  public Node exec() {
    return node.get("exec");
  }

  public List<Node> commandLine() {
    return Stream.concat(exec().each("command"), exec().each("args")).toList();
  }

  public Node preCondition() {
    return node.get("preCondition");
  }

  public Node selector() {
    return selection().get("targetPodSelector");
  }

  public Node matchingKey() {
    return selection().get("matchingKey");
  }

  /** The selector on the action itself wins over the one under {@code exec}, key and all. */
  private Node selection() {
    return node.get("targetPodSelector").hasText() ? node : exec();
  }
}

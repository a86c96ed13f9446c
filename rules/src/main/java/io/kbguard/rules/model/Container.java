package io.kbguard.rules.model;

import io.kbguard.rules.tree.Node;
import java.util.List;
import java.util.stream.Stream;

/** A container or an init container of a definition's pod. */
public record Container(Node node, boolean isInit) {
  /** The sidecar that KubeBlocks adds to run actions. */
  public static final String AGENT = "kbagent";

  /** The init container that kbguard adds. It is also its key among a release's images. */
  public static final String JOIN_STEP = "kbguard-join";

  public String name() {
    return node.get("name").text();
  }

  /** Returns the command, followed by its arguments. */
  public List<Node> commandLine() {
    return Stream.concat(node.each("command"), node.each("args")).toList();
  }

  public List<Node> mounts() {
    return node.get("volumeMounts").items();
  }

  public boolean mounts(String volume) {
    return mounts().stream().anyMatch(mount -> mount.get("name").text().equals(volume));
  }

  public List<String> portNames() {
    return Node.texts(node.each("ports").map(port -> port.get("name")).toList());
  }

  public List<Node> probes() {
    return List.of(node.get("startupProbe"), node.get("readinessProbe"), node.get("livenessProbe"))
        .stream()
        .filter(Node::isMap)
        .toList();
  }

  public List<Node> hooks() {
    return node.get("lifecycle").fields().stream().filter(Node::isMap).toList();
  }

  /** Returns the probes that must pass before the pod is Ready. */
  public List<Node> readinessProbes() {
    return Stream.of(node.get("startupProbe"), node.get("readinessProbe"))
        .filter(Node::isMap)
        .toList();
  }
}

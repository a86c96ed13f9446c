package io.kbguard.rules.model;

import io.kbguard.rules.tree.Node;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * An entry of {@code configs} or {@code scripts}: a ConfigMap that is rendered for each cluster.
 */
public record FileTemplate(Node node) {
  /** Returns the configs and scripts that an object declares. */
  public static List<FileTemplate> in(Resource resource) {
    Node spec = resource.spec();
    return Stream.concat(spec.each("configs"), spec.each("scripts"))
        .map(FileTemplate::new)
        .toList();
  }

  public String name() {
    return node.get("name").text();
  }

  /** Returns the name of the ConfigMap, in either spelling. */
  public Node template() {
    return node.get("template").or(node.get("templateRef"));
  }

  public String namespace() {
    return node.get("namespace").hasText() ? node.get("namespace").text() : "default";
  }

  public String volume() {
    return node.get("volumeName").text();
  }

  public Node externalManaged() {
    return node.get("externalManaged");
  }

  public Optional<Resource> configMap(Addon addon) {
    return addon.configMap(namespace(), template().text());
  }

  /** Returns the text of each file. A node's key is the file's name. */
  public List<Node> files(Addon addon) {
    Optional<Resource> map = configMap(addon);
    return map.isEmpty() ? List.of() : map.get().node().get("data").fields();
  }
}

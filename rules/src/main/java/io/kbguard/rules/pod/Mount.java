package io.kbguard.rules.pod;

import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.FileTemplate;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.tree.Node;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A volume at one path of a container.
 *
 * @param source what gives the volume its files: a template or a volume of the pod. Absent if that
 *     is no ConfigMap
 * @param known whether the ConfigMap is in sight, so that {@code files} are all that there are
 * @param files by their absolute paths
 */
public record Mount(String path, Node source, boolean known, Map<String, MountedFile> files) {
  private static final long TEMPLATE_MODE = 0444;
  private static final long VOLUME_MODE = 0644;

  /** A ConfigMap's file, with its permission bits. */
  public record MountedFile(Node text, long mode) {}

  /** Returns a mount whose files are not known. */
  static Mount opaque(String path) {
    return new Mount(ContainerFiles.normalise(path), Node.absent(), false, Map.of());
  }

  static Mount of(Definition definition, Node mount) {
    Optional<FileTemplate> template =
        definition.templates().stream()
            .filter(each -> each.volume().equals(mount.get("name").text()))
            .findFirst();
    return of(definition.spec().get("runtime"), template, mount, definition.addon());
  }

  /** Returns a mount in a pod that has no templates. */
  static Mount ofPod(Node pod, Node mount, Addon addon) {
    return of(pod, Optional.empty(), mount, addon);
  }

  private static Mount of(Node pod, Optional<FileTemplate> template, Node mount, Addon addon) {
    String path = ContainerFiles.normalise(mount.get("mountPath").text());
    Node declared =
        pod.each("volumes")
            .filter(each -> each.get("name").text().equals(mount.get("name").text()))
            .findFirst()
            .map(each -> each.get("configMap"))
            .orElseGet(Node::absent);
    Node source = template.map(FileTemplate::node).orElse(declared);
    Optional<Resource> map =
        template.isPresent()
            ? template.get().configMap(addon)
            : addon.configMap("", declared.get("name").text());
    long mode =
        declared
            .or(source)
            .get("defaultMode")
            .integer()
            .orElse(declared.isMap() ? VOLUME_MODE : TEMPLATE_MODE);
    String subPath = ContainerFiles.normalise(mount.get("subPath").text());
    Map<String, MountedFile> files = Map.of();
    if (map.isPresent()) {
      files = below(path, subPath, contents(map.get().node(), declared, mode));
    }
    return new Mount(path, source, map.isPresent() && !mount.get("subPathExpr").hasText(), files);
  }

  private static Map<String, MountedFile> below(
      String path, String subPath, Map<String, MountedFile> volume) {
    Map<String, MountedFile> files = new LinkedHashMap<>();
    volume.forEach(
        (name, file) -> {
          if (contains(subPath, name)) {
            files.put(
                ContainerFiles.normalise(path + "/" + name.substring(subPath.length())), file);
          }
        });
    return Collections.unmodifiableMap(files);
  }

  /** Returns the files by their paths from the volume's root. */
  private static Map<String, MountedFile> contents(Node map, Node volume, long mode) {
    Map<String, MountedFile> files = new LinkedHashMap<>();
    List<Node> items = volume.get("items").items();
    for (String field : List.of("data", "binaryData")) {
      for (Node file : map.get(field).fields()) {
        if (items.isEmpty()) {
          files.put("/" + file.key(), new MountedFile(file, mode));
        }
        for (Node item : items) {
          if (item.get("key").text().equals(file.key())) {
            files.put(
                ContainerFiles.normalise(item.get("path").text()),
                new MountedFile(file, item.get("mode").integer().orElse(mode)));
          }
        }
      }
    }
    return files;
  }

  /** Whether an absolute path lies in this mount. */
  public boolean contains(String other) {
    return contains(path, other);
  }

  private static boolean contains(String folder, String path) {
    return folder.equals("/")
        || (path.startsWith(folder)
            && (path.length() == folder.length() || path.charAt(folder.length()) == '/'));
  }
}

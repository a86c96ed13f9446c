package io.kbguard.it.pods;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.DownwardAPIVolumeFile;
import io.fabric8.kubernetes.api.model.KeyToPath;
import io.fabric8.kubernetes.api.model.PodSecurityContext;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeProjection;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** One pod's volumes, each a folder of the machine. */
final class Volumes {
  private final Path root;
  private final Claims claims;
  private final Map<String, Path> folders = new HashMap<>();
  private final Map<String, Map<String, Content>> projected = new HashMap<>();
  private final Set<String> hostPaths = new HashSet<>();
  private int revision;

  private record Content(ByteBuffer bytes, int mode) {}

  Volumes(Path root, Claims claims) {
    this.root = root;
    this.claims = claims;
  }

  /** Makes what is missing, and brings projected files up to date. */
  void sync(Sources sources) {
    Optional<Long> group =
        Optional.ofNullable(sources.pod().getSpec().getSecurityContext())
            .map(PodSecurityContext::getFsGroup);
    for (Volume volume : sources.pod().getSpec().getVolumes()) {
      String name = volume.getName();
      if (volume.getPersistentVolumeClaim() != null) {
        folders.computeIfAbsent(name, n -> claim(volume, group));
      } else if (volume.getHostPath() != null) {
        folders.put(name, Path.of(volume.getHostPath().getPath()));
        hostPaths.add(name);
      } else if (volume.getEmptyDir() != null) {
        folders.computeIfAbsent(name, n -> Host.folder(root.resolve(n), 0777));
      } else {
        Map<String, Content> files = files(volume, sources);
        Path folder = folders.computeIfAbsent(name, n -> Host.folder(root.resolve(n), 0755));
        if (!files.equals(projected.put(name, files))) {
          Host.io(() -> project(folder, files, group));
        }
      }
    }
  }

  Path folder(String volume) {
    return folders.get(volume);
  }

  /** No pod may write to the machine's own files. */
  boolean isReadOnly(String volume) {
    return projected.containsKey(volume) || hostPaths.contains(volume);
  }

  /** As on a block device, only root and the pod's fsGroup may write to a new volume. */
  private Path claim(Volume volume, Optional<Long> group) {
    Path folder = claims.folder(volume.getPersistentVolumeClaim().getClaimName());
    group.ifPresent(id -> Host.io(() -> Files.setAttribute(folder, "unix:gid", id.intValue())));
    return Host.folder(folder, group.isPresent() ? 02775 : 0755);
  }

  /** Uses the kubelet's layout, in which one link changes all files at once. */
  private Path project(Path folder, Map<String, Content> files, Optional<Long> group)
      throws IOException {
    Path data = Host.folder(folder.resolve("..revision-" + revision++), 0755);
    for (var file : files.entrySet()) {
      int mode = file.getValue().mode() | (group.isPresent() ? 0440 : 0);
      Path written = Host.write(data.resolve(file.getKey()), file.getValue().bytes().array(), mode);
      Files.setAttribute(written, "unix:gid", group.orElse(0L).intValue());
    }
    Path next = Files.createSymbolicLink(folder.resolve("..next"), data.getFileName());
    Files.move(next, folder.resolve("..data"), StandardCopyOption.ATOMIC_MOVE);
    for (String file : files.keySet()) {
      String top = file.split("/")[0];
      if (!Files.isSymbolicLink(folder.resolve(top))) {
        Files.createSymbolicLink(folder.resolve(top), Path.of("..data", top));
      }
    }
    return folder;
  }

  private static Map<String, Content> files(Volume volume, Sources sources) {
    if (volume.getConfigMap() != null) {
      var from = volume.getConfigMap();
      return keys(
          sources.configMap(from.getName(), from.getOptional()),
          from.getItems(),
          from.getOptional(),
          from.getDefaultMode());
    }
    if (volume.getSecret() != null) {
      var from = volume.getSecret();
      return keys(
          sources.secret(from.getSecretName(), from.getOptional()),
          from.getItems(),
          from.getOptional(),
          from.getDefaultMode());
    }
    if (volume.getDownwardAPI() != null) {
      return fields(
          sources, volume.getDownwardAPI().getItems(), volume.getDownwardAPI().getDefaultMode());
    }
    if (volume.getProjected() == null) {
      throw new IllegalArgumentException("The pod runner has no volumes like " + volume.getName());
    }
    Map<String, Content> files = new TreeMap<>();
    int mode = volume.getProjected().getDefaultMode();
    // Without a controller manager the service account's CA is never published: all are optional.
    for (VolumeProjection from : volume.getProjected().getSources()) {
      if (from.getConfigMap() != null) {
        files.putAll(
            keys(
                sources.configMap(from.getConfigMap().getName(), true),
                from.getConfigMap().getItems(),
                true,
                mode));
      } else if (from.getSecret() != null) {
        files.putAll(
            keys(
                sources.secret(from.getSecret().getName(), true),
                from.getSecret().getItems(),
                true,
                mode));
      } else if (from.getDownwardAPI() != null) {
        files.putAll(fields(sources, from.getDownwardAPI().getItems(), mode));
      }
    }
    return files;
  }

  private static Map<String, Content> keys(
      Map<String, byte[]> data, List<KeyToPath> items, Boolean optional, int mode) {
    Map<String, Content> files = new TreeMap<>();
    if (items.isEmpty()) {
      data.forEach((key, bytes) -> files.put(key, new Content(ByteBuffer.wrap(bytes), mode)));
    }
    for (KeyToPath item : items) {
      byte[] bytes = data.get(item.getKey());
      Sources.require(bytes != null, optional, "key " + item.getKey());
      if (bytes != null) {
        files.put(
            item.getPath(),
            new Content(ByteBuffer.wrap(bytes), Objects.requireNonNullElse(item.getMode(), mode)));
      }
    }
    return files;
  }

  private static Map<String, Content> fields(
      Sources sources, List<DownwardAPIVolumeFile> items, int mode) {
    Map<String, Content> files = new TreeMap<>();
    for (DownwardAPIVolumeFile item : items) {
      String text =
          item.getFieldRef() != null
              ? sources.field(item.getFieldRef().getFieldPath())
              : sources.resource(
                  item.getResourceFieldRef(), sources.pod().getSpec().getContainers().get(0));
      files.put(
          item.getPath(),
          new Content(
              ByteBuffer.wrap(text.getBytes(UTF_8)),
              Objects.requireNonNullElse(item.getMode(), mode)));
    }
    return files;
  }
}

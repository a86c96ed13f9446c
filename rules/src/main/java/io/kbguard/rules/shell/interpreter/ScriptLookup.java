package io.kbguard.rules.shell.interpreter;

import io.kbguard.rules.pod.ContainerContext;
import io.kbguard.rules.pod.ContainerFiles;
import io.kbguard.rules.pod.Mount;
import io.kbguard.rules.tree.Node;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds the mounted file that a command names. */
final class ScriptLookup {
  private final ContainerContext context;
  private final Map<String, Optional<Node>> sought = new HashMap<>();

  ScriptLookup(ContainerContext context) {
    this.context = context;
  }

  /** Returns the paths that it was asked for. */
  List<String> sought() {
    return List.copyOf(sought.keySet());
  }

  Optional<Node> fileAt(String path) {
    if (!path.startsWith("/")) {
      return Optional.empty();
    }
    return sought.computeIfAbsent(path, any -> context.file(path).map(Mount.MountedFile::text));
  }

  /** Where the working folder is not known, it is taken to be the root if a file is there. */
  String locate(String name, ShellState shell) {
    String path = shell.resolve(name);
    if (path.startsWith("/")) {
      return ContainerFiles.normalise(path);
    }
    return name.contains("/")
            && path.startsWith("${PWD}/")
            && fileAt(ContainerFiles.normalise(name)).isPresent()
        ? ContainerFiles.normalise(name)
        : path;
  }
}

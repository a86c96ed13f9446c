package io.kbguard.rules.shell.interpreter;

import io.kbguard.rules.pod.ContainerContext;
import io.kbguard.rules.pod.ContainerFiles;
import io.kbguard.rules.pod.Mount;
import io.kbguard.rules.tree.Node;
import java.util.Optional;

/** Finds the mounted file that a command names. */
record ScriptLookup(ContainerContext context) {
  Optional<Node> fileAt(String path) {
    if (!path.startsWith("/")) {
      return Optional.empty();
    }
    return context.file(path).map(Mount.MountedFile::text);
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

package io.kbguard.it.conformance;

import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A folder, given by whoever runs the suite, with the parts of one release of KubeBlocks. */
record KubeBlocksRelease(Path folder) {
  private static final List<String> PARTS = List.of("manager", "kbagent", "crds", "addons");

  /** The release under test. */
  static KubeBlocksRelease current() {
    return named("kbguard.kubeblocks");
  }

  /** The release from which KubeBlocks and its addons are upgraded. */
  static KubeBlocksRelease earlier() {
    return named("kbguard.earlierKubeblocks");
  }

  private static KubeBlocksRelease named(String property) {
    String given = System.getProperty(property, "");
    Path folder = Tools.ROOT.resolve(given);
    List<String> missing = PARTS.stream().filter(p -> !Files.exists(folder.resolve(p))).toList();
    if (given.isEmpty() || !missing.isEmpty()) {
      throw new IllegalStateException(
          "-D%s=%s must name a folder with %s, as docs/conformance.md describes."
              .formatted(property, given, String.join(", ", missing)));
    }
    return new KubeBlocksRelease(folder);
  }

  Path manager() {
    return folder.resolve("manager");
  }

  Path agent() {
    return folder.resolve("kbagent");
  }

  Path crds() {
    // The dot makes kubectl follow a link to the folder.
    return folder.resolve("crds/.");
  }

  /** Whether a CRD, named as its file is, exists and mentions a field. */
  boolean has(String crd, String field) {
    Path file = crds().resolve(crd + ".yaml");
    return Files.exists(file) && Scratch.read(file).contains(" " + field + ":");
  }

  /** From 1.2, the memberJoin of ZooKeeper's chart gives no vote to a pod past the third. */
  boolean addsObservers(Addon addon) {
    Path script = folder.resolve("addons/zookeeper/scripts/member_join.sh");
    return addon == Addon.ZOOKEEPER
        && Files.exists(script)
        && Scratch.read(script).contains("observer");
  }

  /** Returns a copy of an addon's chart beside its library, since Helm writes into it. */
  Path chart(String addon) {
    Path copy = Scratch.folder("addon");
    Path addons = folder.resolve("addons");
    Program.of("cp", "-rL", addons.resolve(addon), addons.resolve("kblib"), copy).run().orFail();
    return copy.resolve(addon);
  }
}

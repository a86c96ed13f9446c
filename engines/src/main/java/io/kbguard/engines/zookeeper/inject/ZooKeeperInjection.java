package io.kbguard.engines.zookeeper.inject;

import io.kbguard.cluster.inject.DefinitionLayout;
import io.kbguard.cluster.inject.InjectedEngine;
import io.kbguard.cluster.inject.Injection;
import io.kbguard.cluster.inject.InjectionException;
import io.kbguard.cluster.inject.InjectionMetadata;
import io.kbguard.cluster.inject.StepContainer;
import io.kbguard.rules.pod.ContainerFiles;
import io.kbguard.rules.shell.trace.Trace;
import io.kbguard.rules.shell.trace.TraceStep;
import io.kbguard.rules.tree.Node;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Plans the join step for a ZooKeeper definition. */
public final class ZooKeeperInjection implements InjectedEngine {
  private static final String CONFIG = "zoo.cfg";
  private static final Pattern OWN_CONFIG =
      Pattern.compile(
          "zkServer(\\.sh)? (--config (?!\\S*ZOOCFGDIR)|start\\S* /)|QuorumPeerMain"
              + " /|zookeeper-server-start|pulsar zookeeper");
  private static final Pattern RECONFIG =
      Pattern.compile("(?m)^[^#\\n]*reconfigEnabled\\h*[=:](?!\\h*(?i:false))");

  @Override
  public String id() {
    return "zookeeper";
  }

  @Override
  public String name() {
    return "ZooKeeper";
  }

  @Override
  public boolean runsIn(DefinitionLayout layout) {
    return layout.hasPorts(2888, 3888)
        || layout.container().mounts().stream()
            .anyMatch(mount -> DefinitionLayout.pathOf(mount).endsWith("/" + CONFIG));
  }

  @Override
  public String homeVariable() {
    return ZooKeeperPatch.HOME_VARIABLE;
  }

  @Override
  public Injection plan(DefinitionLayout layout, String image) throws InjectionException {
    String config = layout.path("config-file", configFile(layout), "ZooKeeper's " + CONFIG);
    String data = layout.path("data-dir", dataFolder(layout), "ZooKeeper's data folder");
    layout.requirePersistent(data);
    Optional<TraceStep> bypass =
        Trace.ofStart(layout.definition(), layout.container())
            .work()
            .filter(step -> OWN_CONFIG.matcher(step.text()).find())
            .findFirst();
    if (bypass.isPresent()) {
      throw new InjectionException(
          "the start script gives `"
              + bypass.get().program()
              + "` a config of its own, so it would ignore "
              + ZooKeeperPatch.HOME_VARIABLE);
    }
    if (hasStaticMembers(layout, config)) {
      throw new InjectionException(
          "it has no memberJoin, and its "
              + CONFIG
              + " does not set reconfigEnabled=true, so a member that the step starts as an"
              + " observer would never get its vote");
    }
    String home = data + "/kbguard";
    StepContainer step =
        layout.step(id(), image, config).with("--config-file", config).with("--home", home);
    List<String> wrapper =
        List.of(
            "/bin/sh", "-c", ZooKeeperPatch.START_SCRIPT, InjectionMetadata.START_SCRIPT, config);
    return Injection.planned(this, layout, step, home, wrapper, Map.of());
  }

  /** A memberJoin suggests that each Cluster turns reconfiguration on through its parameters. */
  private static boolean hasStaticMembers(DefinitionLayout layout, String config) {
    return layout.definition().action("memberJoin").isEmpty()
        && ContainerFiles.of(layout.definition(), layout.container())
            .file(config)
            .filter(file -> !RECONFIG.matcher(file.text()).find())
            .isPresent();
  }

  /** Takes a mount of that name, else a mounted template that holds one, else the only config. */
  static Optional<String> configFile(DefinitionLayout layout) {
    List<Node> mounts = layout.container().mounts();
    List<String> configs =
        layout
            .definition()
            .spec()
            .each("configs")
            .map(each -> each.get("volumeName").text())
            .toList();
    List<String> folders =
        mounts.stream()
            .filter(
                mount ->
                    configs.contains(mount.get("name").text()) && !mount.get("subPath").hasText())
            .map(DefinitionLayout::pathOf)
            .toList();
    return Stream.concat(
            mounts.stream().map(DefinitionLayout::pathOf),
            ContainerFiles.of(layout.definition(), layout.container()).files().keySet().stream())
        .filter(path -> path.endsWith("/" + CONFIG))
        .findFirst()
        .or(
            () ->
                folders.stream()
                    .filter(folder -> folder.matches(".*/conf(ig)?") && configsUnseen(layout))
                    .map(folder -> folder + "/" + CONFIG)
                    .findFirst());
  }

  private static boolean configsUnseen(DefinitionLayout layout) {
    return layout.definition().templates().stream()
        .anyMatch(template -> template.configMap(layout.definition().addon()).isEmpty());
  }

  private static Optional<String> dataFolder(DefinitionLayout layout) {
    List<Node> persistent =
        layout.container().mounts().stream().filter(layout::isPersistent).toList();
    return layout
        .pathIn("ZOOKEEPER_DATA_DIR", "ZOO_DATA_DIR", "DATA_DIR")
        .or(
            () ->
                persistent.stream()
                    .filter(
                        mount -> persistent.size() == 1 || mount.get("name").text().equals("data"))
                    .map(DefinitionLayout::pathOf)
                    .findFirst());
  }
}

package io.kbguard.it.conformance;

import com.google.common.base.Suppliers;
import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.Chart;
import io.kbguard.it.harness.Daemon;
import io.kbguard.it.harness.Patience;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import io.kbguard.it.install.Release;
import io.kbguard.it.pods.PodRunner;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** An API server with Kubernetes' garbage collector, KubeBlocks, its addons and perhaps kbguard. */
final class ControlPlane implements AutoCloseable {
  private static final Supplier<ControlPlane> GUARDED =
      Suppliers.memoize(
          () -> new ControlPlane(KubeBlocksRelease.current()).withKbguard(Tools.ROOT));
  private static final Supplier<ControlPlane> UNGUARDED =
      Suppliers.memoize(() -> new ControlPlane(KubeBlocksRelease.current()));

  private final ApiServer api = ApiServer.bare();
  private final Path log = Scratch.folder("control-plane").resolve("manager.log");
  private final Map<String, KubeBlocksRelease> toolsImages = new ConcurrentHashMap<>();
  private final Map<String, Path> kbguardImages = new ConcurrentHashMap<>();
  private final Map<String, Supplier<String>> definitions = new ConcurrentHashMap<>();
  private final Daemon collector;
  private volatile KubeBlocksRelease release;
  private Manager manager;
  private volatile Optional<Release> kbguard = Optional.empty();

  /** The release under test with kbguard, shared by the scenarios that change neither. */
  static ControlPlane guarded() {
    return GUARDED.get();
  }

  static ControlPlane unguarded() {
    return UNGUARDED.get();
  }

  ControlPlane(KubeBlocksRelease release) {
    api.apply("{apiVersion: v1, kind: Node, metadata: {name: %s}}".formatted(PodRunner.NODE))
        .orFail();
    startManager(release);
    collector =
        Program.of(Tools.find("kube-controller-manager"), "--kubeconfig", api.kubeconfig())
            .with("--controllers=garbage-collector-controller,namespace-controller")
            .with("--leader-elect=false", "--secure-port=0")
            .start(log.resolveSibling("collector.log"));
  }

  /** Installs the chart of a checkout with its defaults, and opts ZooKeeper and etcd in. */
  ControlPlane withKbguard(Path checkout) {
    try {
      kbguard =
          Optional.of(
              new Release(
                  api, checkout, imageOf(checkout), "--set=injection.patterns={zookeeper-,etcd-}"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    kbguard().add(1);
    return this;
  }

  void upgradeKbguard(Path checkout) {
    kbguard().upgradeTo(checkout, imageOf(checkout));
  }

  private String imageOf(Path checkout) {
    String tag = "build-" + kbguardImages.size();
    kbguardImages.put("kbguard:" + tag, checkout);
    return "--set=image.tag=" + tag;
  }

  private void startManager(KubeBlocksRelease next) {
    release = next;
    String image = "example.invalid/kubeblocks-tools:" + toolsImages.size();
    toolsImages.put(image, next);
    manager = new Manager(api, next, image, log);
  }

  /** Replaces the CRDs, the manager and the image of its agent. The addons stay as they are. */
  void upgradeKubeBlocks(KubeBlocksRelease next) {
    manager.close();
    startManager(next);
  }

  /** Returns the name of an addon's first definition. Its chart is installed at the first call. */
  String definition(String addon) {
    return definitions.computeIfAbsent(addon, key -> Suppliers.memoize(() -> install(addon))).get();
  }

  /** Runs {@code helm upgrade} with the chart of the release that KubeBlocks has now. */
  void upgradeAddon(String addon) {
    definitions.remove(addon);
    definition(addon);
  }

  private String install(String addon) {
    Path chart = release.chart(addon);
    api.helm("dependency", "update", "--skip-refresh", chart).orFail();
    // Some charts render a null, which server-side apply rejects.
    api.helm("upgrade", "--install", addon, chart, "-n", Manager.NAMESPACE, "--server-side=false")
        .orFail();
    Chart stored =
        Chart.of(api.helm("get", "manifest", addon, "-n", Manager.NAMESPACE).orFail().out());
    stored.all("ComponentDefinition|ComponentVersion").forEach(this::awaitAvailable);
    return stored.all("ComponentDefinition").get(0).at("/metadata/name").asString();
  }

  private void awaitAvailable(JsonNode object) {
    String path =
        "/apis/apps.kubeblocks.io/v1/%ss/%s"
            .formatted(
                object.get("kind").asString().toLowerCase(Locale.ROOT),
                object.at("/metadata/name").asString());
    Patience.untilAsserted(
        path,
        () ->
            Deployed.assertPhase(
                JsonMapper.shared().readTree(api.client().raw(path)), "Available"));
  }

  ApiServer api() {
    return api;
  }

  KubeBlocksRelease release() {
    return release;
  }

  Release kbguard() {
    return kbguard.orElseThrow();
  }

  /** The agent of each release that has run here, by the name of its image. */
  Map<String, KubeBlocksRelease> toolsImages() {
    return toolsImages;
  }

  /** The checkout of each kbguard that has run here, by the name of its image. */
  Map<String, Path> kbguardImages() {
    return kbguardImages;
  }

  String managerLog() {
    return Scratch.read(log);
  }

  String kbguardLog() {
    return kbguard.map(Release::logs).orElse("");
  }

  @Override
  public void close() throws IOException {
    manager.close();
    collector.close();
    if (kbguard.isPresent()) {
      kbguard().close();
    } else {
      api.close();
    }
  }
}

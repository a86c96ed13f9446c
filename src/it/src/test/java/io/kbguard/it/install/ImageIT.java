package io.kbguard.it.install;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.Chart;
import io.kbguard.it.harness.Daemon;
import io.kbguard.it.harness.Identity;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Result;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The image that the build has made, unpacked and entered as its user on a read-only root. */
class ImageIT {
  static final Path TAR = Tools.ROOT.resolve("src/dist/image/target/kbguard-image.tar");

  private static final Path ROOT = Scratch.folder("image");
  private static final Path WORK = Scratch.folder("work");
  private static JsonNode config;

  @BeforeAll
  static void unpack() {
    assertThat(TAR).as("the image; `-pl src/dist/image,src/it` builds it too").exists();
    Path layers = Scratch.folder("layers");
    Program.of("tar", "-xf", TAR, "-C", layers).run().orFail();
    JsonNode manifest = json(layers.resolve("manifest.json")).get(0);
    config = json(layers.resolve(manifest.get("Config").asString())).get("config");
    for (JsonNode layer : manifest.get("Layers")) {
      Program.of("tar", "-xpzf", layers.resolve(layer.asString()), "-C", ROOT).run().orFail();
    }
    // What a container's runtime adds.
    Stream.of("proc", "dev", "work").forEach(name -> ROOT.resolve(name).toFile().mkdir());
    Scratch.write(ROOT.resolve("etc/hosts"), "127.0.0.1 localhost zk-0.zk.test zk-1.zk.test\n");
    Program.of("chmod", "755", ROOT).run().orFail();
  }

  private static JsonNode json(Path file) {
    return JsonMapper.shared().readTree(Scratch.read(file));
  }

  /** {@code sandbox} holds further flags for bubblewrap. */
  private static Program entryPoint(String user, Object... sandbox) {
    Program.of("chmod", "-R", "a+rwX", WORK).run().orFail();
    Program program =
        Program.of(Tools.find("bwrap"), "--die-with-parent", "--unshare-pid", "--clearenv")
            .with("--cap-add", "ALL", "--bind", "/", "/", "--ro-bind", ROOT, ROOT)
            .with("--proc", ROOT.resolve("proc"), "--dev", ROOT.resolve("dev"))
            .with("--bind", WORK, ROOT.resolve("work"))
            .with(sandbox);
    config
        .get("Env")
        .forEach(each -> program.with("--setenv").with((Object[]) each.asString().split("=", 2)));
    return program
        .with("/usr/sbin/chroot", "--userspec=" + user, ROOT)
        .with(config.get("Entrypoint").valueStream().map(JsonNode::asString).toArray());
  }

  private static Program withTemporaryFolder() {
    return entryPoint(
        config.get("User").asString(), "--perms", "0777", "--tmpfs", ROOT.resolve("tmp"));
  }

  @Test
  void itHasNoShellIsNotRootAndListsEveryJarInItsSbom() {
    assertThat(config.get("User").asString()).isEqualTo("65532:65532");
    assertThat(ROOT.resolve("bin")).doesNotExist();
    List<String> listed =
        json(ROOT.resolve("usr/share/sbom/kbguard.cdx.json"))
            .get("components")
            .valueStream()
            .map(each -> each.get("name").asString() + "-" + each.get("version").asString())
            .toList();
    assertThat(ROOT.resolve("opt/kbguard/libs").toFile().list())
        .isNotEmpty()
        .allMatch(jar -> listed.stream().anyMatch(jar::startsWith));
  }

  @Test
  void itLintsAChartWhosePathIsNotAscii() {
    Path chart = Tools.ROOT.resolve("examples/deadlocked");
    // The shell makes the name, since this JVM's own locale may not be able to.
    Program.of("sh", "-c", "mkdir \"$1\" && cp -R \"$0\" \"$1/$(printf 'caf\\303\\251')\"")
        .with(chart, WORK.resolve("charts"))
        .run()
        .orFail();
    Result result = withTemporaryFolder().with("lint", "/work/charts").run();
    assertThat(result.exit()).as(result.text()).isEqualTo(1);
    assertThat(result.out()).contains("join-deadlock", "café");
  }

  @Test
  void itJoinsAsAnyUserWithNoTemporaryFolder() {
    Scratch.write(WORK.resolve("founders"), "zk-0,zk-1");
    Scratch.write(
        WORK.resolve("zoo.cfg"),
        "dataDir=/work/data\nreconfigEnabled=true\nclientPort=" + Scratch.freePort() + "\n");
    entryPoint("1234:1234", "--setenv", "PEERS", "zk-0.zk.test,zk-1.zk.test")
        .with("join", "--engine=zookeeper", "--pod=zk-0", "--peers-var=PEERS")
        .with("--permit=/work/founders", "--config-file=/work/zoo.cfg", "--home=/work/data/kbguard")
        .run()
        .orFail();
    assertThat(Program.of("grep", "-rh", "^server", WORK.resolve("data")).run().out())
        .contains("server.0=zk-0.zk.test:");
  }

  @Test
  void itServesWithTheChartsArgumentsAndJudgesADefinition() {
    ApiServer api = ApiServer.shared();
    int port = Scratch.freePort();
    Identity identity = Identity.shared();
    Map.of(
            "kubeconfig",
            api.kubeconfig(),
            "tls.crt",
            identity.certificate(),
            "tls.key",
            identity.key())
        .forEach((name, file) -> Scratch.write(WORK.resolve(name), Scratch.read(file)));
    Chart chart =
        Chart.render(
            "{ports: {webhook: %d, metrics: %d}, certificates: {source: cert-manager}}"
                .formatted(port, Scratch.freePort()));
    JsonNode definition =
        Chart.of(api.helm("template", Tools.ROOT.resolve("examples/fixed")).orFail().out())
            .all("ComponentDefinition")
            .get(0);
    definition.withObject("/spec/lifecycleActions/memberJoin").put("preCondition", "Soon");
    String review =
        """
        {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
         "request": {"uid": "1", "operation": "CREATE", "object": %s}}
        """;
    // The test posts its review itself, and registers no webhook.
    Stream<String> arguments =
        chart.arguments("--address=127.0.0.1", "--kubeconfig=/work/kubeconfig").stream()
            .filter(word -> !word.equals("--registered-paths"));
    URI address = URI.create("https://127.0.0.1:" + port);
    try (Daemon server =
        withTemporaryFolder()
            .with(arguments.toArray())
            .with("--tls-cert=/work/tls.crt", "--tls-key=/work/tls.key")
            .start(Scratch.folder("log").resolve("log"))) {
      server.awaitUntil(
          () ->
              identity.send(HttpRequest.newBuilder(address.resolve("/readyz"))).statusCode()
                  == 200);
      HttpRequest.Builder request =
          HttpRequest.newBuilder(address.resolve("/validate"))
              .POST(HttpRequest.BodyPublishers.ofString(review.formatted(definition)));
      assertThat(identity.send(request).body())
          .contains("\"allowed\":false", "precondition-invalid");
      assertThat(server.log()).doesNotContain("\"ERROR\"");
    }
  }
}

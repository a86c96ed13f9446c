package io.kbguard.it.admission;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.Crd;
import io.kbguard.it.harness.KbguardServer;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Result;
import io.kbguard.it.harness.Tools;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Definitions and ComponentVersions on {@code /mutate}, with every rule enforced behind it. */
class InjectionIT {
  private static final String IMAGE = "example.invalid/kbguard:1";
  private static final String STEP = "kbguard-join";
  private static final String PATTERN = "--inject=by-name-";
  private static ApiServer api;
  private static KbguardServer server;
  private static boolean usualFlags;

  @BeforeAll
  static void start() {
    api = ApiServer.shared();
    server = KbguardServer.start(api, flags("--image", IMAGE, PATTERN));
    server.validating().mutating("Fail");
    usualFlags = true;
  }

  @BeforeEach
  void returnToTheUsualFlags() {
    if (!usualFlags) {
      server.restart(flags("--image", IMAGE, PATTERN));
      usualFlags = true;
    }
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  private static String[] flags(String... more) {
    return Stream.concat(Stream.of("--kubeblocks=1.0", "--rule=all=enforce"), Stream.of(more))
        .toArray(String[]::new);
  }

  private static Example optedIn(String name) {
    return new Example(api, "deadlocked", name).optedIn();
  }

  private static String etcd(String name) throws IOException {
    try (InputStream in = InjectionIT.class.getResourceAsStream("etcd.yaml")) {
      return new String(in.readAllBytes(), UTF_8).replace("name: NAME", "name: " + name);
    }
  }

  private static Result send(String manifests, String... command) {
    return api.kubectlWithInput(
        manifests, Stream.concat(Stream.of(command), Stream.of("-f", "-")).toArray());
  }

  private static void assertClean(Result result) {
    assertThat(result.orFail().err()).doesNotContain("kbguard");
  }

  /** Takes {@code kind/name}. The client is much quicker than a run of kubectl. */
  private static JsonNode stored(String object) {
    String path = "/apis/apps.kubeblocks.io/v1/" + object.replace("/", "s/");
    return JsonMapper.shared().readTree(api.client().raw(path));
  }

  private static List<String> initContainers(String definition) {
    return stored(definition)
        .at("/spec/runtime/initContainers")
        .valueStream()
        .map(container -> container.get("name").asString())
        .toList();
  }

  /** Returns the step's image in each release. */
  private static List<String> stepImages(String version) {
    return stored("componentversion/" + version)
        .at("/spec/releases")
        .valueStream()
        .map(release -> release.path("images").path(STEP).asString("none"))
        .toList();
  }

  private static Example withTwoReleases(Example chart) {
    return chart
        .edit("templates/cmpv.yaml", "releases: [", "releases: [older, ")
        .edit(
            "templates/cmpv.yaml",
            "  releases:\n",
            "  releases:\n"
                + "    - {name: older, serviceVersion: 3.8.4, images: {zookeeper: older}}\n");
  }

  /** Returns a check that none of some objects has had its spec changed since this call. */
  private static Consumer<Result> leavesUnchanged(String... objects) {
    Supplier<List<JsonNode>> state =
        () ->
            Stream.of(objects)
                .map(InjectionIT::stored)
                .flatMap(json -> Stream.of(json.get("spec"), json.at("/metadata/generation")))
                .toList();
    List<JsonNode> before = state.get();
    return write -> assertThat(state.get()).as(write.orFail().command()).isEqualTo(before);
  }

  @Test
  void deadlockedChartInstallsOnlyWhileItOptsIn() {
    Example chart = new Example(api, "deadlocked", "opting");
    assertThat(chart.install().failure()).contains("denied the request: [join-deadlock]");

    assertClean(chart.optedIn().upgrade());
    assertThat(initContainers(chart.definition())).containsExactly(STEP);
    assertClean(chart.version("1.0.1").upgrade());
    assertThat(initContainers(chart.definition())).containsExactly(STEP);

    assertThat(chart.version("1.0.2").upgrade("--set=inject=false").failure())
        .contains("denied the request: [join-deadlock]");
  }

  @Test
  void storedSpecsAreWhatTheInjectCommandPrints() throws IOException {
    Example chart = withTwoReleases(optedIn("printed"));
    String etcd = etcd("by-name-printed");
    String printed =
        Program.of(Tools.KBGUARD, "inject", "-", "--image", IMAGE, PATTERN)
            .input(chart.render() + "\n---\n" + etcd)
            .run()
            .orFail()
            .out();

    // A dry run past no webhook validates the output strictly, and adds the CRD's defaults to it.
    server.unregister();
    String defaulted;
    try {
      defaulted =
          send(printed, "create", "--dry-run=server", "--validate=strict", "-o=json")
              .orFail()
              .out();
    } finally {
      server.validating().mutating("Fail");
    }
    assertClean(chart.install());
    assertClean(send(etcd, "create"));

    List<JsonNode> expected =
        JsonMapper.shared()
            .readerFor(JsonNode.class)
            .<JsonNode>readValues(defaulted)
            .readAll()
            .stream()
            .filter(object -> object.has("spec"))
            .toList();
    assertThat(expected)
        .hasSize(3)
        .allSatisfy(
            object -> {
              JsonNode stored =
                  api.get(object.get("kind").asString(), object.at("/metadata/name").asString());
              assertThat(stored.get("spec")).isEqualTo(object.get("spec"));
              assertThat(stored.get("spec").toString()).contains(STEP, IMAGE);
            });
  }

  @Test
  void fieldsThatKbguardDoesNotKnowSurvive() throws IOException {
    // Upstream's CRDs would prune a made-up field, so there a rare one stands in for it.
    String field = Crd.upstream().isPresent() ? "terminationMessagePath" : "fromTheFuture";
    String manifest =
        etcd("by-name-unknown")
            .replace("      - name: etcd\n", "      - name: etcd\n        " + field + ": /kept\n")
            .replace("{name: prepare,", "{name: prepare, " + field + ": /kept,");
    assertClean(send(manifest, "create"));
    JsonNode pod = stored("componentdefinition/by-name-unknown").at("/spec/runtime");
    assertThat(pod.at("/initContainers/1/name").asString()).isEqualTo(STEP);
    assertThat(pod.findValuesAsString(field)).containsExactly("/kept", "/kept");
  }

  @Test
  void noKindOfHelmUpgradeChangesAnInjectedSpec() {
    Example chart = optedIn("upgraded");
    assertClean(chart.install());
    Consumer<Result> unchanged = leavesUnchanged(chart.definition(), "componentversion/upgraded");
    unchanged.accept(chart.upgrade());
    unchanged.accept(chart.upgrade("--set=inject=false"));
    unchanged.accept(chart.upgrade("--server-side=false", "--reset-values"));
    unchanged.accept(chart.upgrade("--server-side=false", "--force-replace"));
    unchanged.accept(api.helm("rollback", "upgraded", 1));
  }

  @Test
  void noKindOfKubectlWriteChangesAnInjectedSpec() throws IOException {
    Example chart = optedIn("applied");
    api.apply(chart.render("files.yaml")).orFail();
    String manifests = etcd("by-name-applied") + chart.render("cmpd.yaml", "cmpv.yaml");
    api.apply(manifests).orFail();
    String etcd = "componentdefinition/by-name-applied";
    assertThat(initContainers(etcd)).containsExactly("prepare", STEP);

    Consumer<Result> unchanged =
        leavesUnchanged(etcd, chart.definition(), "componentversion/applied");
    unchanged.accept(api.apply(manifests));
    unchanged.accept(send(manifests, "apply", "--server-side", "--force-conflicts"));
    unchanged.accept(send(manifests, "apply", "--server-side"));
    unchanged.accept(send(manifests, "replace"));
    unchanged.accept(api.kubectl("label", etcd, "kbguard.io/injected-"));
    unchanged.accept(
        api.kubectl(
            "patch",
            etcd,
            "--type=json",
            "-p",
            "[{\"op\": \"remove\", \"path\": \"/spec/runtime/initContainers/1\"}]"));
  }

  @Test
  void anotherImageOrNoInjectionAffectsOnlyNewDefinitions() throws IOException {
    Example chart = optedIn("settled");
    assertClean(chart.install());
    String etcd = etcd("by-name-settled");
    assertClean(api.apply(etcd));
    Consumer<Result> unchanged =
        leavesUnchanged(
            chart.definition(), "componentversion/settled", "componentdefinition/by-name-settled");

    usualFlags = false;
    server.restart(flags("--image", "example.invalid/kbguard:2"));
    unchanged.accept(chart.upgrade());
    unchanged.accept(send(etcd, "replace"));
    assertClean(optedIn("newer").install());
    assertThat(stepImages("newer")).containsExactly("example.invalid/kbguard:2");

    server.restart(flags("--no-inject"));
    unchanged.accept(chart.upgrade());
    unchanged.accept(send(etcd, "replace"));
    assertThat(optedIn("too-late").install().failure())
        .contains("denied the request: [join-deadlock]");
  }

  @Test
  void everyReleaseGetsTheImageWhicheverObjectComesFirst() {
    Example second = withTwoReleases(optedIn("version-second"));
    api.apply(second.render("files.yaml", "cmpd.yaml", "cmpv.yaml")).orFail();
    assertThat(stepImages("version-second")).containsExactly(IMAGE, IMAGE);

    Example first = withTwoReleases(optedIn("version-first"));
    send(first.render("files.yaml", "cmpv.yaml"), "apply", "--server-side").orFail();
    assertThat(stepImages("version-first")).containsExactly("none", "none");
    api.apply(first.render("cmpd.yaml")).orFail();
    awaitImage("version-first");
    // Had kbguard taken the list over even for a moment, kubectl would no longer own it.
    assertThat(owners("version-first"))
        .singleElement()
        .asString()
        .contains("kubectl", "f:releases");
    send(first.render("cmpv.yaml"), "apply", "--server-side").orFail();
    assertThat(stepImages("version-first")).containsExactly(IMAGE, IMAGE);
  }

  @Test
  void keyDroppedWhileTheServerWasDownComesBackAndHelmCanStillUpgrade() {
    Example chart = withTwoReleases(optedIn("dropped"));
    assertClean(chart.install());
    usualFlags = false;
    server.unregister();
    server.stop();
    try {
      send(chart.render("cmpv.yaml"), "apply", "--server-side", "--field-manager=helm").orFail();
      assertThat(stepImages("dropped")).containsExactly("none", "none");
      // No webhook is registered, so the server has to write the key itself.
      returnToTheUsualFlags();
      awaitImage("dropped");
    } finally {
      server.validating().mutating("Fail");
    }
    await().atMost(Duration.ofMinutes(1)).until(() -> owners("dropped").size() == 1);
    assertClean(chart.upgrade());
    assertThat(stepImages("dropped")).containsExactly(IMAGE, IMAGE);
  }

  private static void awaitImage(String version) {
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(() -> assertThat(stepImages(version)).containsExactly(IMAGE, IMAGE));
  }

  private static List<JsonNode> owners(String version) {
    return stored("componentversion/" + version)
        .at("/metadata/managedFields")
        .valueStream()
        .toList();
  }

  @Test
  void definitionThatCannotBeInjectedIsRefusedWithTheReason() {
    Example chart =
        optedIn("unsafe").edit("scripts/start.sh", "zkServer.sh", "zkServer.sh --config /conf");
    assertThat(chart.install().failure())
        .contains("denied the request: cannot inject the join step", "a config of its own");
    assertThat(chart.isStored()).isFalse();
  }

  @Test
  void definitionThatPrecedesItsScriptsIsInjectedWithAWarning() {
    Example chart = optedIn("hasty");
    assertThat(api.apply(chart.render("cmpd.yaml")).orFail().err())
        .contains("the join step was added without seeing the ConfigMap default/hasty-scripts");
    assertThat(initContainers(chart.definition())).containsExactly(STEP);
  }

  @Test
  void storedDefinitionThatKubeBlocksHasHashedIsNotInjectedLater() {
    Example chart = new Example(api, "fixed", "hashed");
    assertClean(chart.install());
    api.kubectl("annotate", chart.definition(), "apps.kubeblocks.io/immutable-hash=1").orFail();
    Consumer<Result> unchanged = leavesUnchanged(chart.definition(), "componentversion/hashed");

    Result upgrade = chart.optedIn().upgrade();
    unchanged.accept(upgrade);
    assertThat(upgrade.err()).contains("only added when a definition is created");
    unchanged.accept(chart.upgrade());
    assertThat(initContainers(chart.definition())).isEmpty();
  }
}

package io.kbguard.it.databases;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.guard.Call;
import io.kbguard.it.guard.Component;
import io.kbguard.it.guard.Namespace;
import io.kbguard.it.guard.Ops;
import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.KbguardServer;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Result;
import io.kbguard.it.harness.Tools;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * What holds for every database. The tests of one engine share its servers: those that need them
 * healthy come first, and the one that does harm comes last.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class DatabaseCases<S extends Servers> {
  static final int LAST = Integer.MAX_VALUE;
  private static final int VERDICTS = 200;

  final ApiServer api;
  final S servers;
  private final KbguardServer kbguard;

  DatabaseCases(ApiServer api, KbguardServer kbguard, S servers) {
    this.api = api;
    this.kbguard = kbguard;
    this.servers = servers;
  }

  @BeforeAll
  void form() {
    servers.form();
  }

  @AfterAll
  void close() {
    servers.close();
  }

  Component deploy() {
    return servers.deploy(Namespace.create(api), "db", servers.definition());
  }

  /** Runs {@code kbguard check} on the servers' addresses. */
  Result check(Object... arguments) {
    Program check =
        Program.of(Tools.KBGUARD, "check", "--engine", servers.engine(), "--members", members());
    servers
        .user()
        .ifPresent(user -> check.with("--user", user).env("KBGUARD_PASSWORD", Servers.PASSWORD));
    return check.with(arguments).run();
  }

  String members() {
    return servers.addresses();
  }

  /** Requires a denial of each way to take a member down or to destroy its data. */
  static void staysUp(Component db, int ordinal, String reason, String... phrases) {
    Call.areDenied(
        List.of(
            db.evict(ordinal),
            db.replace(ordinal),
            db.restart().call(),
            db.rebuild(ordinal, true).call(),
            db.rebuild(ordinal, false).call(),
            db.remove(ordinal).call(),
            db.edit(Map.of("serviceVersion", "2.0.0"))),
        reason,
        phrases);
  }

  /** Requires that a member may be restarted, rebuilt and removed. */
  static void mayBeMended(Component db, int ordinal) {
    Call.together(
        List.of(db.evict(ordinal), db.rebuild(ordinal, true).call(), db.remove(ordinal).call()),
        Call::passes);
  }

  @Test
  @Order(1)
  void healthyMembersPassEverythingUnderSteadyWrites() {
    Component db = deploy();
    try (SteadyWrites writes = new SteadyWrites(servers)) {
      db.restart().passes();
      servers.ordinals().forEach(each -> db.evict(each).passes());
      db.scaleOut(1).passes();
      db.scaleIn(1).passes();
      db.upgrade().passes();
      servers
          .primary()
          .ifPresent(primary -> db.switchover(primary, servers.replicas().get(0)).passes());
      writes.awaitAnother();
    }
  }

  @Test
  @Order(2)
  void checkShowsTheMembersByAddressAndKeepsThePassword() {
    Result result = check("--plan", "evict=" + servers.address(0), "--wait", "60s").orFail();
    assertThat(result.out()).contains(servers.engine(), servers.address(1), "serving", "Allowed.");
    assertThat(result.text()).doesNotContain(Servers.PASSWORD);
  }

  @Test
  @Order(3)
  void membersThatAreClearedToGoHoldUpTheLastUntilThatIsOverridden() {
    Component db = deploy();
    db.evict(0).passes();
    // The manager's request to restart a pod in place clears it, and leaves it running.
    db.changeImage(0).real().passes();
    assertThat(db.ledger().path("cleared").propertyNames()).containsExactly(db.pod(0));

    Ops all =
        db.ops(
            "RebuildInstance",
            "rebuildFrom",
            servers
                .ordinals()
                .skip(1)
                .mapToObj(each -> "{name: " + db.pod(each) + "}")
                .collect(Collectors.joining(", ", "inPlace: true, instances: [", "]")));
    all.isDenied("busy", db.pod(0));
    all.overriding("we know").call().as("operator").isAllowed("overridden");
    assertThat(kbguard.metrics())
        .containsPattern(
            "failures_tolerated.*engine=\"" + servers.engine() + "\".*" + db.namespace.name());
    assertThat(kbguard.log()).doesNotContain(Servers.PASSWORD);
  }

  @Test
  @Order(4)
  @Tag("long")
  void checkAndTheAuditAskTheEngineOfACluster() {
    Component db = deploy();
    assertThat(db.run("check", "demo", "--dial=direct", "--wait=60s").orFail().out())
        .contains(", " + servers.engine(), db.pod(0), "serving");
    JsonNode audit =
        JsonMapper.shared().readTree(db.run("audit", "--dial=direct", "-o", "json").out());
    assertThat(audit.path("engines").findValuesAsString("engine")).contains(servers.engine());
    assertThat(audit.path("failures")).isEmpty();
    assertThat(
            audit
                .path("findings")
                .valueStream()
                .filter(each -> each.path("kind").asString().equals("Component")))
        .isEmpty();
  }

  @Test
  @Order(5)
  @Tag("long")
  void noDenialOfAHealthyGroupOutlastsTenSeconds() {
    judgeOften(deploy(), servers);
  }

  static void judgeOften(Component db, Servers servers) {
    db.restart().passes();
    try (SteadyWrites writes = new SteadyWrites(servers)) {
      int denied = 0;
      for (int verdict = 0; verdict < VERDICTS; verdict++) {
        Call eviction = db.evict(verdict % servers.size);
        if (!eviction.send().allowed()) {
          denied++;
          Call.patiently()
              .atMost(Duration.ofSeconds(10))
              .until(eviction::send, Call.Reply::allowed);
        }
      }
      System.out.printf(
          "%s: %d of %d verdicts needed a retry%n",
          servers.getClass().getSimpleName(), denied, VERDICTS);
      writes.awaitAnother();
    }
  }

  @Test
  @Order(6)
  @Tag("long")
  void rollUnderSteadyWritesRunsToItsEnd() {
    roll(deploy(), servers);
    check("--wait", "2m").orFail();
  }

  static void roll(Component db, Servers servers) {
    db.restart().passes();
    try (SteadyWrites writes = new SteadyWrites(servers)) {
      for (int ordinal = servers.size - 1; ordinal >= 0; ordinal--) {
        db.replace(ordinal).real().passes();
        servers.node(ordinal).stop();
        servers.start(ordinal);
        db.runPod(ordinal);
      }
      db.restart().passes();
      writes.awaitAnother();
    }
  }
}

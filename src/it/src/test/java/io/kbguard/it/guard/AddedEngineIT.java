package io.kbguard.it.guard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.Crd;
import io.kbguard.it.harness.KbguardServer;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Result;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * A made-up engine is added to a copy of the distribution, as one package and two service entries.
 * It has a primary, and one replica that is behind although its pod is Ready.
 */
class AddedEngineIT {
  private static final String PACKAGE = "io.kbguard.engines.abacus";
  private static final int PORT = 7070;
  private static final Subnet SUBNET = Subnet.next();
  private static final List<HttpServer> MEMBERS = new ArrayList<>();

  private static Path launcher;

  @BeforeAll
  static void addTheEngineAndStartItsMembers() throws IOException {
    Path home = Scratch.folder("extended").resolve("kbguard");
    Program.of(Path.of("cp"), "-r", Tools.KBGUARD.getParent().getParent(), home).run().orFail();
    launcher = home.resolve("bin/kbguard");
    String folder = PACKAGE.replace('.', '/');
    String jar = "lib/kbguard-engines-" + System.getProperty("kbguard.version") + ".jar";
    try (FileSystem engines = FileSystems.newFileSystem(home.resolve(jar));
        Stream<Path> classes =
            Files.list(Tools.ROOT.resolve("src/it/target/test-classes").resolve(folder))) {
      Files.createDirectories(engines.getPath(folder));
      for (Path file : classes.toList()) {
        Files.copy(file, engines.getPath(folder, file.getFileName().toString()));
      }
      declare(engines, "io.kbguard.rules.engine.EngineDescriptor", "AbacusDescriptor");
      declare(engines, "io.kbguard.ensemble.Engine", "AbacusEngine");
    }
    for (String role : List.of("primary", "behind")) {
      HttpServer member =
          HttpServer.create(new InetSocketAddress(SUBNET.address(MEMBERS.size()), PORT), 0);
      member.createContext(
          "/",
          exchange -> {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(role.getBytes(UTF_8));
            exchange.close();
          });
      member.start();
      MEMBERS.add(member);
    }
  }

  private static void declare(FileSystem jar, String service, String name) throws IOException {
    Files.writeString(
        jar.getPath("META-INF/services", service),
        PACKAGE + "." + name + "\n",
        StandardOpenOption.APPEND);
  }

  @AfterAll
  static void stop() {
    MEMBERS.forEach(member -> member.stop(0));
  }

  @Test
  void lintFindsItsDeadlock() {
    Path manifest =
        Scratch.write(
            Scratch.folder("addon").resolve("definition.yaml"),
            """
            apiVersion: apps.kubeblocks.io/v1
            kind: ComponentDefinition
            metadata: {name: counting}
            spec:
              runtime: {containers: [{name: main, image: 'example.invalid/abacus:1'}]}
              lifecycleActions:
                memberJoin: {preCondition: RuntimeReady, exec: {command: [join]}}
                memberLeave: {exec: {command: [leave]}}
            """);

    Result before = Program.of(Tools.KBGUARD, "lint", "--no-cache", manifest).run();
    Result after = Program.of(launcher, "lint", "--no-cache", manifest).run();

    assertThat(before.out()).doesNotContain("error[join-deadlock]");
    assertThat(after.out()).contains("error[join-deadlock]", "Abacus", "unknown bead");
  }

  @Test
  void checkAsksItsMembers() {
    String members = SUBNET.address(0) + "," + SUBNET.address(1);
    String plan = "evict=" + SUBNET.address(0);

    Result result =
        Program.of(launcher, "check", "--engine", "abacus", "--members", members, "--plan", plan)
            .run();

    assertThat(result.exit()).as(result.toString()).isEqualTo(1);
    assertThat(result.out()).contains("lagging", "no frame that can take over", "[quorum]");
  }

  @Test
  void guardsAndAuditGoByItsProbe() {
    try (ApiServer api = ApiServer.bare()) {
      api.installCrds(Crd.values());
      try (KbguardServer server = KbguardServer.startFrom(api, launcher, "--audit-every=0s")) {
        server.guarding();
        Definition definition =
            new Definition("abacus", "client", PORT, Set.of(Definition.Trait.PRIMARY));
        Component db = new Component(Namespace.create(api), "db", definition, SUBNET, 2);

        db.evict(0).isDenied("quorum", db.pod(1) + " has not caught up");
        db.evict(1).isAllowed();

        Result audit =
            Program.of(launcher, "audit", "-n", db.namespace.name(), "--grace=0", "--dial=direct")
                .env("KUBECONFIG", api.kubeconfig())
                .run();
        assertThat(audit.out()).contains("degraded", db.pod(1) + " does not serve");
      }
    }
  }
}

package io.kbguard.it.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Tools;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code kbguard demo}, from the built folder. */
class DemoIT {
  @TempDir Path temporary;
  private Process demo;

  private void start() throws IOException {
    ProcessBuilder builder = new ProcessBuilder(Tools.KBGUARD.toString(), "demo");
    builder.environment().put("TMPDIR", temporary.toString());
    demo = builder.redirectErrorStream(true).start();
  }

  @AfterEach
  void stop() {
    demo.destroy();
  }

  /** Returns the addresses on which the demo's children listen now. */
  private List<String> listening() {
    List<String> owners = demo.descendants().map(child -> "pid=" + child.pid() + ",").toList();
    return Program.of("ss", "-Hltnp")
        .run()
        .orFail()
        .out()
        .lines()
        .filter(line -> owners.stream().anyMatch(line::contains))
        .map(line -> line.split(" +")[3])
        .toList();
  }

  @Test
  void itShowsTheFailureTheCureAndTheRefusalOnLoopbackAndLeavesNothing() throws Exception {
    start();
    StringBuilder output = new StringBuilder();
    Set<ProcessHandle> children = new HashSet<>();
    Set<String> addresses = new HashSet<>();
    try (BufferedReader lines = demo.inputReader()) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        output.append(line).append('\n');
        demo.descendants().forEach(children::add);
        addresses.addAll(listening());
      }
    }

    assertThat(demo.waitFor()).as(output.toString()).isZero();
    assertThat(output.toString())
        .containsSubsequence(
            "zk-3 exited with 1: My id 3 not in the peer list",
            "follows the live ensemble",
            "zk-3  follower  voter",
            "zk-3 has /written-before-the-scale-out",
            "allowed",
            "connection refused",
            "refused: restart");
    assertThat(addresses).isNotEmpty().allMatch(address -> address.contains("127.0.0.1"));
    assertThat(children).noneMatch(ProcessHandle::isAlive);
    assertThat(temporary).isEmptyDirectory();
  }

  @Test
  void aSignalLeavesNoProcessAndNoFile() throws Exception {
    start();
    List<ProcessHandle> servers =
        await()
            .atMost(Duration.ofMinutes(2))
            .until(() -> demo.descendants().toList(), children -> children.size() >= 3);

    demo.toHandle().destroy();

    assertThat(demo.waitFor()).isNotZero();
    assertThat(servers).noneMatch(ProcessHandle::isAlive);
    assertThat(temporary).isEmptyDirectory();
  }
}

package io.kbguard.it.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.kbguard.ensemble.join.JoinException;
import io.kbguard.ensemble.join.JoinProgress;
import io.kbguard.ensemble.probe.Login;
import io.kbguard.it.harness.Scratch;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The etcd step beside a real cluster, killed at each of its writes and remote calls in turn. */
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class EtcdCrashIT {
  private static final String KEY = "written-earlier";

  /** Nothing catches this and nothing cleans up after it, so it leaves what a kill leaves. */
  private static final class Killed extends Error {
    private static final long serialVersionUID = 1L;
  }

  private static final class KillAt implements JoinProgress {
    private int left;

    KillAt(int checkpoint) {
      left = checkpoint;
    }

    @Override
    public void checkpoint(String change) {
      if (left-- == 0) {
        throw new Killed();
      }
    }

    @Override
    public void waiting(String reason) throws InterruptedException {
      Thread.sleep(200);
    }
  }

  private final List<EtcdMember> members = IntStream.range(0, 4).mapToObj(EtcdMember::new).toList();
  private final EtcdMember first = members.get(0);
  private final EtcdMember third = members.get(2);
  private final EtcdMember added = members.get(3);

  @AfterEach
  void stop() {
    members.forEach(EtcdMember::close);
  }

  @Test
  void aNewMemberEndsAsTheOneLearner() throws Exception {
    found();
    for (int checkpoint = 0; killAndRepeat(added, checkpoint); checkpoint++) {
      assertJoined(added, true);
      added.wipe();
      remove(added);
    }
    assertJoined(added, true);
  }

  @Test
  void aWipedVoterEndsAsAVoterAgain() throws Exception {
    found();
    third.wipe();
    for (int checkpoint = 0; killAndRepeat(third, checkpoint); checkpoint++) {
      assertJoined(third, false);
      third.wipe();
    }
    assertJoined(third, false);
  }

  @Test
  void aRemovedMemberKeepsItsOldDataAsideAndJoinsAfresh() throws Exception {
    found();
    run(added, Optional.empty());
    boolean killed = true;
    for (int checkpoint = 0; killed; checkpoint++) {
      assertJoined(added, true);
      added.close();
      // Files that happen to be right already would not be written, and so not be crashed in.
      for (String file : List.of("log", "etcd.conf", "kbguard/peers.env")) {
        Files.delete(added.file(file));
      }
      remove(added);
      killed = killAndRepeat(added, checkpoint);
      try (Stream<Path> all = Files.list(added.file(""))) {
        assertThat(all.filter(path -> Files.isDirectory(path.resolve("member/wal"))))
            .hasSize(checkpoint + 1)
            .allMatch(path -> path.toString().contains(".aside-"));
      }
    }
    assertJoined(added, true);
  }

  @Test
  void aRemovedMemberWaitsWhileItsPeersLackQuorum() throws Exception {
    found();
    run(added, Optional.empty());
    assertJoined(added, true);
    added.close();
    remove(added);
    members.subList(1, 3).forEach(EtcdMember::close);
    JoinProgress impatient =
        reason -> {
          throw new InterruptedException(reason);
        };

    assertThatThrownBy(() -> added.step(members, Optional.empty(), impatient).run())
        .hasMessageContaining("do not list this member");
    assertThat(added.file("data/member/wal")).isDirectory();
    assertThat(third.step(members, Optional.empty(), impatient).run()).contains("starts as it is");
  }

  @Test
  void aFounderEndsWithTheFoundersList() throws Exception {
    Scratch.write(first.file("permit"), "m-0,m-1");
    for (int checkpoint = 0; killAndRepeat(first, checkpoint); checkpoint++) {
      assertThat(first.file("etcd.conf")).hasContent("initial-cluster-state: 'new'");
      assertThat(first.file("kbguard/peers.env"))
          .content()
          .contains("'m-0:127.0.0.10,m-1:127.0.0.11'");
      first.wipe();
    }
  }

  @Test
  void aStagedBackupIsLeftToTheStartScript() throws Exception {
    Scratch.write(first.file("backup/snapshot.db"), "data");
    Scratch.write(first.file("permit"), "m-0");

    assertThat(run(first, Optional.empty())).contains("staged backup");
    assertThat(first.file("etcd.conf")).doesNotExist();
    assertThat(first.file("kbguard/peers.env")).doesNotExist();
  }

  @Test
  void withAuthenticationOnAMemberJoinsOnlyWithAnAccount() throws Exception {
    found();
    first.ctl("user", "add", "root:s3cret").orFail();
    first.ctl("user", "grant-role", "root", "root");
    first.ctl("auth", "enable").orFail();

    assertThatThrownBy(() -> run(added, Optional.empty()))
        .isInstanceOf(JoinException.class)
        .hasMessageContaining("account");
    assertThat(run(added, Optional.of(new Login("root", "s3cret"))))
        .contains("starts as a learner")
        .doesNotContain("s3cret");
  }

  private void found() throws Exception {
    List<EtcdMember> founders = members.subList(0, 3);
    for (EtcdMember founder : founders) {
      Scratch.write(founder.file("permit"), "m-0,m-1,m-2");
      run(founder, Optional.empty());
      Files.delete(founder.file("permit"));
    }
    founders.forEach(EtcdMember::start);
    first.awaitQuorum();
    await().atMost(Duration.ofMinutes(1)).until(() -> first.ctl("put", KEY, "1").succeeded());
    founders.forEach(founder -> founder.awaitServing(KEY));
  }

  private String run(EtcdMember member, Optional<Login> login) throws Exception {
    return member.step(members, login, new KillAt(-1)).run();
  }

  /** Returns false once the step has fewer checkpoints than that, and so has run to its end. */
  private boolean killAndRepeat(EtcdMember member, int checkpoint) throws Exception {
    try {
      member.step(members, Optional.empty(), new KillAt(checkpoint)).run();
      assertThat(checkpoint).as("the checkpoints of a whole run").isGreaterThan(5);
      return false;
    } catch (Killed e) {
      run(member, Optional.empty());
      return true;
    }
  }

  private void assertJoined(EtcdMember member, boolean learner) {
    member.start();
    member.awaitServing(KEY);
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () ->
                assertThat(first.entriesOf(member))
                    .singleElement()
                    .asString()
                    .contains(", started, ")
                    .endsWith(", " + learner));
  }

  private void remove(EtcdMember member) {
    await()
        .atMost(Duration.ofMinutes(1))
        .pollDelay(Duration.ZERO)
        .until(
            () ->
                first.entriesOf(member).stream()
                    .allMatch(
                        entry -> first.ctl("member", "remove", entry.split(",")[0]).succeeded()));
  }
}

package io.kbguard.it.guard;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.guard.Definition.Trait;
import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.Result;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** An engine that has no probe. Only its pods' roles and readiness are known. */
abstract class UnprobedCases {
  private static final String PRESUMED = "roles and readiness";
  private static final String CLAIMS = "spec: {volumeClaimTemplates: [{metadata: {name: data}}]}";

  private final ApiServer api;

  UnprobedCases(ApiServer api) {
    this.api = api;
  }

  private Component deploy(int replicas, Trait... traits) {
    return new Component(
        Namespace.create(api), "db", Definition.unprobed(traits), Subnet.next(), replicas);
  }

  @Test
  void primaryAndReplicaOnOneNodeAreEvictedOneAtATime() {
    Component db = deploy(2, Trait.PRIMARY);

    List<Call.Reply> replies =
        Call.together(List.of(db.evict(0).real(), db.evict(1).real()), Call::send);

    assertThat(replies).map(Call.Reply::status).containsExactlyInAnyOrder(201, 429);
  }

  @Test
  void membersWithVolumesAndNoRolesWaitUntilTheEvictedOneIsBack() {
    Component db = deploy(3, Trait.NO_ROLES, Trait.NO_MEMBER_LEAVE);
    db.patchWorkload(CLAIMS).run();

    db.evict(0).real().isAllowed(PRESUMED);
    db.evict(1).isDenied("busy", db.pod(0));
    db.createPendingPod(0);
    db.evict(1).isDenied("busy", db.pod(0));
    db.replace(1).isDenied("busy", db.pod(0));
    db.deletePod(0);
    db.runPod(0);

    // Its later failure is no longer the drain's doing.
    Call.patiently().until(() -> db.ledger().path("cleared").isEmpty());
    db.setReady(0, false);
    db.evict(1).isAllowed(PRESUMED);
  }

  @Test
  void statelessPodsAreLeftAlone() {
    Component db = deploy(3, Trait.NO_ROLES, Trait.NO_MEMBER_LEAVE);

    IntStream.range(0, 3).forEach(ordinal -> db.evict(ordinal).real().isAllowed());

    assertThat(db.namespace.list(Namespace.LEASES, "leases")).isEmpty();
  }

  @Test
  void primaryStaysWhileItsOnlyReplicaIsDown() {
    Component db = deploy(2, Trait.PRIMARY);
    db.setReady(1, false);

    db.evict(0).isDenied("last-working-member", db.pod(1));
    db.replace(0).isDenied("last-working-member");
    Call.areDenied(
        List.of(db.rebuild(0, true).call(), db.rebuild(0, false).call(), db.remove(0).call()),
        "last-copy",
        db.pod(1));

    db.evict(1).isAllowed(PRESUMED);
    db.rebuild(1, true).isAllowed(PRESUMED);
    db.remove(1).isAllowed(PRESUMED);
    db.upgrade().isAllowed("repair");
  }

  @Test
  void everyMemberIsRebuiltOnlyFromABackup() {
    Component one = deploy(1, Trait.PRIMARY);
    one.rebuild(0, true).isDenied("last-copy", "backupName");
    one.evict(0).isAllowed("outage");

    Component two = deploy(2, Trait.PRIMARY);
    String both = "inPlace: true, instances: [{name: demo-db-0}, {name: demo-db-1}]";
    two.ops("RebuildInstance", "rebuildFrom", both).isDenied("last-copy");
    two.ops("RebuildInstance", "rebuildFrom", both + ", backupName: nightly").isAllowed("backup");
    two.rebuild(0, true).isAllowed(PRESUMED);
  }

  @Test
  void switchoverNeedsACandidateThatIsThere() {
    Component db = deploy(2, Trait.PRIMARY);
    db.switchover(0, 1).isAllowed(PRESUMED);
    db.switchover(0, 7).isDenied("candidate", "demo-db-7 is not a member");

    db.setReady(1, false);
    db.switchover(0, 1).isDenied("candidate", "not Ready");
    db.ops("Switchover", "switchover", "instanceName: demo-db-0").isDenied("candidate");
  }

  @Test
  void readyPodWithNoRoleIsNoHealthyVoter() {
    Component db = deploy(3);
    db.patchPod(2, "metadata: {labels: {kubeblocks.io/role: null}}").run();

    db.evict(1).isDenied("quorum", db.pod(2), "no role");
    db.evict(2).isAllowed(PRESUMED);
  }

  @Test
  void podsThatNeverStartedAreNoVoters() {
    Component growing = deploy(1);
    growing.settle(Map.of("replicas", 3));
    growing.recordJoins(3, 3);
    growing.createPendingPod(1);
    growing.createPendingPod(2);
    growing.scaleIn(2).isAllowed(PRESUMED);
    growing.edit(Map.of("replicas", 1)).isAllowed(PRESUMED);

    Component four = deploy(3);
    four.settle(Map.of("replicas", 4));
    four.recordJoins(4, 4);
    four.createPendingPod(3);
    four.evict(1).isAllowed(PRESUMED);
  }

  @Test
  void memberThatIsPendingAgainIsStillAVoter() {
    Component db = deploy(3);
    db.deletePod(2);
    db.createPendingPod(2);

    db.evict(1).isDenied("quorum", db.pod(2));
  }

  @Test
  void journalNodesDoNotScaleThoughNoNameNodeCanBeAsked() {
    Definition journal = Definition.ofHdfs("journalnode", Trait.NO_ROLES, Trait.NO_MEMBER_LEAVE);
    new Component(Namespace.create(api), "journal", journal, Subnet.next(), 1)
        .scaleOut(2)
        .isDenied("fixed-members");
  }

  @Test
  void podsAreThoseOfTheAssignedOrdinalsAfterARolloutHasReplacedThem() {
    Component db = deploy(3);
    db.settle(
        Map.of(
            "flatInstanceOrdinal", true,
            "instances", "[{name: next, replicas: 3, serviceVersion: 2.0.0}]",
            "offlineInstances", "[demo-db-0, demo-db-1, demo-db-2]"));
    db.patchWorkload("status: {assignedOrdinals: {next: {discrete: [3, 4, 5]}}}").run();
    for (int ordinal = 0; ordinal < 3; ordinal++) {
      db.deletePod(ordinal);
      db.runPod(ordinal + 3);
    }
    db.recordJoins(6, 6);
    Map<String, Object> teardown = Map.of("offlineInstances", "[]", "serviceVersion", "2.0.0");

    db.edit(teardown).as(Call.MANAGER).isAllowed();

    db.settle(teardown);
    db.setReady(5, false);
    db.evict(3).isDenied("quorum", db.pod(5));
  }

  @Test
  void auditCallsAnOutageAnError() {
    Component pair = deploy(2, Trait.PRIMARY);
    assertThat(pair.run("audit", "--grace=0").out()).doesNotContain("demo-db");
    pair.setReady(0, false);
    pair.setReady(1, false);
    Component three = deploy(3);
    three.setReady(1, false);
    three.setReady(2, false);

    for (Component db : List.of(pair, three)) {
      Result result = db.run("audit", "--grace=0");
      assertThat(result.out()).contains("error [no-quorum]", db.pod(1));
      assertThat(result.exit()).as(result.toString()).isEqualTo(1);
    }
  }
}

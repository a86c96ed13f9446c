package io.kbguard.cluster.audit;

import io.kbguard.cluster.component.DefinitionProfile;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.lease.Ledger;
import io.kbguard.cluster.lease.LedgerStore;
import io.kbguard.cluster.status.Observation;
import io.kbguard.cluster.workload.Workload;
import io.kbguard.engines.Definitions;
import io.kbguard.ensemble.Engine;
import io.kbguard.ensemble.EngineRegistry;
import io.kbguard.ensemble.UnknownEngine;
import io.kbguard.ensemble.probe.ProbeFailure;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.Majority;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.MemberStatus.State;
import io.kbguard.ensemble.safety.MemberStatus.Vote;
import io.kbguard.ensemble.safety.MembershipPolicy;
import io.kbguard.ensemble.safety.PodReadiness;
import io.kbguard.ensemble.safety.SafetyQuestion;
import io.kbguard.ensemble.safety.Snapshot;
import io.kbguard.ensemble.safety.Snapshot.Status;
import io.kbguard.rules.tree.Documents;
import io.kbguard.rules.tree.JsonTrees;
import io.kbguard.rules.tree.SyntaxException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** A Component with three old and healthy members, which a test then changes. */
final class ComponentFixture {
  static final Instant NOW = Instant.parse("2030-01-01T12:00:00Z");

  final Map<String, JsonNode> pods = new TreeMap<>();
  final List<JsonNode> requests = new ArrayList<>();
  Status status = Status.LED;
  Optional<String> presumed = Optional.empty();
  SafetyQuestion question = new Majority();
  boolean leavesByAction;
  boolean deadlocks;
  boolean keepsNonVoters;

  private final Engine engine;
  private final Map<String, MemberStatus> members = new TreeMap<>();
  private final ObjectNode component = object("Component");
  private final ObjectNode workload = object("InstanceSet");
  private final ArrayNode records = JsonNodeFactory.instance.arrayNode();

  ComponentFixture(String id) {
    engine = EngineRegistry.ENGINES.find(id).orElse(UnknownEngine.INSTANCE);
    IntStream.range(0, 3).forEach(n -> pod(n, 600).member(n, usualVote(), State.SERVING));
  }

  static String ago(int minutes) {
    return NOW.minus(Duration.ofMinutes(minutes)).toString();
  }

  static ObjectNode json(String yaml) {
    try {
      return (ObjectNode) JsonTrees.toJson(Documents.read("---\n" + yaml).get(0));
    } catch (SyntaxException e) {
      throw new AssertionError(e);
    }
  }

  private static ObjectNode object(String kind) {
    return json(
        """
        kind: %s
        metadata: {name: db, namespace: team, creationTimestamp: '%s'}
        spec: {replicas: 3, compDef: db-1.0.0, volumeClaimTemplates: [{name: data}]}
        """
            .formatted(kind, ago(600)));
  }

  private Vote usualVote() {
    return engine.hasVoters() ? Vote.VOTER : Vote.NON_VOTER;
  }

  ComponentFixture pod(int n, int age) {
    return pod(n, age, "phase: Running, conditions: [{type: Ready, status: 'True'}]");
  }

  ComponentFixture pod(int n, int age, String status) {
    pods.put(
        "db-" + n,
        json(
            "{metadata: {namespace: team, creationTimestamp: '%s'}, status: {%s}}"
                .formatted(ago(age), status)));
    return this;
  }

  ComponentFixture unready(int n, int minutes) {
    String condition = "{type: Ready, status: 'False', lastTransitionTime: '" + ago(minutes) + "'}";
    return pod(n, 600, "phase: Running, conditions: [" + condition + "]");
  }

  /** Its last crash was just now. */
  ComponentFixture crashing(int n, int age) {
    return pod(
        n,
        age,
        """
        phase: Running, conditions: [{type: Ready, status: 'False', lastTransitionTime: '%s'}],
        containerStatuses: [{name: engine, state: {waiting: {reason: CrashLoopBackOff}},
          lastState: {terminated: {exitCode: 1, reason: Error,
            message: "starting\\nMy id 3 not in the peer list\\n\\tat a.B.c(B.java:1)\\n"}}}]
        """
            .formatted(ago(0)));
  }

  ComponentFixture noPod(int n) {
    pods.remove("db-" + n);
    return this;
  }

  ComponentFixture member(int n, Vote vote, State state) {
    return member(n, vote, state, "");
  }

  ComponentFixture member(int n, Vote vote, State state, String role) {
    String name = "db-" + n;
    members.put(
        name,
        new MemberStatus(name, "" + n, role, n == 0, vote, state, OptionalLong.empty(), "detail"));
    return this;
  }

  ComponentFixture tooSlow(int n) {
    members.put("db-" + n, ProbeFailure.TOO_SLOW.member("db-" + n, "" + n, Vote.VOTER));
    return this;
  }

  ComponentFixture down(int n) {
    return member(n, usualVote(), State.DOWN);
  }

  /** Adds a member that has no pod yet. {@code fields} are those of KubeBlocks' record of it. */
  ComponentFixture joiner(int n, int age, String fields) {
    records.add(json("{name: db-%d, creationTimestamp: '%s', %s}".formatted(n, ago(age), fields)));
    workload.withObject("/spec").put("replicas", n + 1);
    return resized(n + 1, age).member(n, Vote.UNLISTED, State.DOWN);
  }

  ComponentFixture joiner(int n, int age) {
    return joiner(n, age, "memberJoined: false");
  }

  /** Changes the Component alone. Its status has been written since. */
  ComponentFixture resized(int replicas, int age) {
    component.withObject("/spec").put("replicas", replicas);
    component
        .withObject("/metadata")
        .putArray("managedFields")
        .add(json("{time: '%s', fieldsV1: {'f:spec': {}}}".formatted(ago(age))))
        .add(json("{time: '%s', fieldsV1: {'f:status': {}}}".formatted(ago(0))));
    return this;
  }

  List<AuditItem> items() {
    workload
        .withObject("/metadata/annotations")
        .put("apps.kubeblocks.io/replicas-status", "{\"status\": " + records + "}");
    List<String> wanted = new Workload(workload).podNames();
    List<MemberStatus> all = List.copyOf(members.values());
    ObjectNode spec = json("{runtime: {containers: []}}");
    if (keepsNonVoters) {
      spec.putArray("roles").addObject().put("name", "observer");
    }
    if (leavesByAction) {
      spec.set("lifecycleActions", json("{memberLeave: {exec: {command: [leave]}}}"));
    }
    DefinitionProfile profile =
        DefinitionProfile.of(engine, "", Definitions.withSpec(spec.toString()));
    Ensemble ensemble = new Ensemble(component, workload, wanted, pods, profile);
    EnsembleStatus health =
        new EnsembleStatus(
            "db",
            engine,
            Snapshot.of(
                all,
                status,
                "evidence",
                presumed.<SafetyQuestion>map(PodReadiness::new).orElse(question)),
            new MembershipPolicy(MembershipPolicy.Growth.VOTES_FIRST, true),
            ensemble.unready(),
            Set.of(),
            Set.of(),
            Duration.ZERO);
    return ClusterAudit.of(
        List.of(
            new Observation(
                ensemble, health, LedgerStore.StoredLedger.NONE, Ledger.EMPTY, List.of())),
        requests,
        new GracePeriod(NOW, Duration.ofMinutes(5)),
        any -> deadlocks);
  }

  /** Returns each item as its level, its check and its cause. */
  List<String> verdicts() {
    return items().stream()
        .map(
            item ->
                item.level().name().toLowerCase(Locale.ROOT)
                    + (item.level().compareTo(AuditItem.Level.NOTE) > 0 ? "" : " " + item.check())
                    + (item.cause().isEmpty() ? "" : " " + item.cause()))
        .toList();
  }

  String text() {
    return items().stream().map(AuditItem::text).collect(Collectors.joining("\n"));
  }
}

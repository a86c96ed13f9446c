package io.kbguard.cluster.audit;

import io.kbguard.cluster.guard.Health;
import io.kbguard.cluster.guard.Inspected;
import io.kbguard.cluster.guard.Pods;
import io.kbguard.cluster.workload.Workload;
import io.kbguard.ensemble.EngineType;
import io.kbguard.ensemble.probe.Silence;
import io.kbguard.ensemble.safety.Member;
import io.kbguard.ensemble.safety.Member.State;
import io.kbguard.ensemble.safety.Member.Vote;
import io.kbguard.ensemble.safety.Situation;
import io.kbguard.ensemble.safety.Snapshot;
import io.kbguard.ensemble.safety.Snapshot.Quorum.Status;
import io.kbguard.ensemble.safety.Traits;
import io.kbguard.rules.tree.Documents;
import io.kbguard.rules.tree.JsonTrees;
import io.kbguard.rules.tree.SyntaxException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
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
final class Scene {
  static final Instant NOW = Instant.parse("2030-01-01T12:00:00Z");

  final Map<String, JsonNode> pods = new TreeMap<>();
  final Map<String, String> leaveStalls = new HashMap<>();
  final List<JsonNode> requests = new ArrayList<>();
  Status status = Status.COMMITS;
  Optional<String> presumed = Optional.empty();
  Optional<Snapshot.Blocks> blocks = Optional.empty();
  boolean deadlocks;
  boolean keepsNonVoters;

  private final EngineType engine;
  private final Map<String, Member> members = new TreeMap<>();
  private final ObjectNode component = object("Component");
  private final ObjectNode workload = object("InstanceSet");
  private final ArrayNode records = JsonNodeFactory.instance.arrayNode();

  Scene(EngineType engine) {
    this.engine = engine;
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
        spec: {replicas: 3, compDef: db-1.0.0}
        """
            .formatted(kind, ago(600)));
  }

  private Vote usualVote() {
    return engine.votes() ? Vote.VOTER : Vote.NON_VOTER;
  }

  Scene pod(int n, int age) {
    return pod(n, age, "phase: Running, conditions: [{type: Ready, status: 'True'}]");
  }

  Scene pod(int n, int age, String status) {
    pods.put(
        "db-" + n,
        json(
            "{metadata: {namespace: team, creationTimestamp: '%s'}, status: {%s}}"
                .formatted(ago(age), status)));
    return this;
  }

  Scene unready(int n, int minutes) {
    String condition = "{type: Ready, status: 'False', lastTransitionTime: '" + ago(minutes) + "'}";
    return pod(n, 600, "phase: Running, conditions: [" + condition + "]");
  }

  /** Its last crash was just now. */
  Scene crashing(int n, int age) {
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

  Scene noPod(int n) {
    pods.remove("db-" + n);
    return this;
  }

  Scene member(int n, Vote vote, State state) {
    return member(n, vote, state, "");
  }

  Scene member(int n, Vote vote, State state, String role) {
    String name = "db-" + n;
    members.put(
        name, new Member(name, "" + n, role, n == 0, vote, state, OptionalLong.empty(), "detail"));
    return this;
  }

  Scene tooSlow(int n) {
    members.put("db-" + n, Silence.TOO_SLOW.member("db-" + n, "" + n, Vote.VOTER));
    return this;
  }

  Scene down(int n) {
    return member(n, usualVote(), State.DOWN);
  }

  /** Adds a member that has no pod yet. {@code fields} are those of KubeBlocks' record of it. */
  Scene joiner(int n, int age, String fields) {
    records.add(json("{name: db-%d, creationTimestamp: '%s', %s}".formatted(n, ago(age), fields)));
    workload.withObject("/spec").put("replicas", n + 1);
    return resized(n + 1, age).member(n, Vote.UNLISTED, State.DOWN);
  }

  Scene joiner(int n, int age) {
    return joiner(n, age, "memberJoined: false");
  }

  /** Changes the Component alone. Its status has been written since. */
  Scene resized(int replicas, int age) {
    component.withObject("/spec").put("replicas", replicas);
    component
        .withObject("/metadata")
        .putArray("managedFields")
        .add(json("{time: '%s', fieldsV1: {'f:spec': {}}}".formatted(ago(age))))
        .add(json("{time: '%s', fieldsV1: {'f:status': {}}}".formatted(ago(0))));
    return this;
  }

  List<Item> items() {
    workload
        .withObject("/metadata/annotations")
        .put("apps.kubeblocks.io/replicas-status", "{\"status\": " + records + "}");
    List<String> wanted = new Workload(workload).podNames();
    List<Member> all = List.copyOf(members.values());
    Member nameNode = Member.unheard("nn", "", Vote.NON_VOTER, State.SERVING, "");
    Situation situation =
        new Situation(
            engine == EngineType.DATA_NODE
                ? new Snapshot.DataNodes(all, List.of(nameNode), blocks)
                : new Snapshot.Quorum(all, status, "evidence"),
            new Traits(Traits.Growth.VOTES_FIRST, true),
            wanted.stream()
                .filter(name -> !pods.containsKey(name) || !Pods.isReady(pods.get(name)))
                .collect(Collectors.toSet()),
            Set.of(),
            Set.of(),
            Duration.ZERO);
    Health health = new Health("db", engine, situation, presumed);
    return Visit.of(
        List.of(
            new Inspected(
                component,
                workload,
                wanted,
                pods,
                health,
                true,
                keepsNonVoters,
                () -> deadlocks,
                leaveStalls)),
        requests,
        new Patience(NOW, Duration.ofMinutes(5)));
  }

  /** Returns each item as its level, its check and its cause. */
  List<String> verdicts() {
    return items().stream()
        .map(
            item ->
                item.level().name().toLowerCase(Locale.ROOT)
                    + (item.level().compareTo(Item.Level.NOTE) > 0 ? "" : " " + item.check())
                    + (item.cause().isEmpty() ? "" : " " + item.cause()))
        .toList();
  }

  String text() {
    return items().stream().map(Item::text).collect(Collectors.joining("\n"));
  }
}

package io.kbguard.engines;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.rules.model.AddonScope;
import io.kbguard.rules.tree.Documents;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.SyntaxException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The spellings of a wait for membership, and their look-alikes, in an unknown engine's pod. */
class ScriptWaitsTest {
  private static final String ADDON =
      """
      apiVersion: apps.kubeblocks.io/v1
      kind: ComponentDefinition
      metadata: {name: store}
      spec:
        vars: [{name: DATA_DIR, value: /data}]
        scripts: [{name: scripts, template: scripts, volumeName: scripts}]
        runtime:
          initContainers:
            - name: setup
              command: [/scripts/init.sh]
              env: &env [{name: SELF, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
              volumeMounts: &mounts
                - {name: scripts, mountPath: /scripts}
                - {name: data, mountPath: /data}
          containers:
            - name: store
              command: [bash, /scripts/start.sh]
              %s: {exec: {command: [sh, -c, /scripts/probe.sh]}}
              env: *env
              volumeMounts: *mounts
        lifecycleActions:
          memberJoin:
            preCondition: %s
            exec: {container: store, command: [/scripts/action.sh]}
      ---
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: scripts}
      data: %s
      """;
  private static final String JOIN =
      "ctl member add \"$KB_JOIN_MEMBER_POD_NAME\" && touch \"$DATA_DIR/joined\"";
  private static final String LIBRARY =
      """
      die() { echo "$*" >&2; exit 1; }
      list_members() { ctl member list; }
      is_listed() {
        local name="$1"
        list_members | grep -qw "$name"
      }
      retry() { until "$@"; do sleep 1; done; }
      """;
  private static final String PROBE = "ctl member list | grep -q \"$HOSTNAME\"";

  static List<Named<String>> waits() throws IOException {
    return scripts("waits.txt");
  }

  static List<Named<String>> checks() throws IOException {
    return scripts("checks.txt");
  }

  static List<Named<String>> lookAlikes() throws IOException {
    return scripts("look-alikes.txt");
  }

  @ParameterizedTest
  @MethodSource("waits")
  void aWaitBeforeTheEngineStartsDeadlocks(String script) throws SyntaxException {
    assertThat(verdict(Map.of("start.sh", script + "exec server\n"))).isEqualTo("error");
    assertThat(verdict(Map.of("init.sh", script))).isEqualTo("error");
  }

  @ParameterizedTest
  @MethodSource("checks")
  void aProbeThatNeedsMembershipDeadlocks(String script) throws SyntaxException {
    assertThat(verdict(Map.of("probe.sh", script))).isEqualTo("error");
  }

  @ParameterizedTest
  @MethodSource("lookAlikes")
  void aLookAlikeIsSoundWhereverItRuns(String script) throws SyntaxException {
    assertThat(verdict(Map.of("start.sh", script + "exec server\n"))).isEqualTo("none");
    assertThat(verdict(Map.of("init.sh", script))).isEqualTo("none");
    assertThat(verdict(Map.of("probe.sh", script))).isEqualTo("none");
  }

  @ParameterizedTest
  @CsvSource({
    "readinessProbe, RuntimeReady, error",
    "startupProbe, RuntimeReady, error",
    "livenessProbe, RuntimeReady, none",
    "readinessProbe, Immediately, none",
    "readinessProbe, null, none"
  })
  void onlyAProbeThatTheJoinWaitsForCounts(String probe, String condition, String verdict)
      throws SyntaxException {
    assertThat(verdict(probe, condition, Map.of("probe.sh", PROBE))).isEqualTo(verdict);
  }

  @Test
  void aLoopInAContainerWithoutAProbeOnlyWarns() throws SyntaxException {
    Map<String, String> files = Map.of("start.sh", "until " + PROBE + "; do sleep 1; done; server");

    assertThat(verdict("livenessProbe", "RuntimeReady", files)).isEqualTo("warning");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ctl member add $KB_JOIN_MEMBER_POD_NAME",
        "ctl add-node $KB_JOIN_MEMBER_POD_FQDN",
        "ctl raft join $LEADER",
        "ctl cluster admit $KB_JOIN_MEMBER_POD_NAME",
        "cat <<END | sql\nADD NODE '$KB_JOIN_MEMBER_POD_FQDN';\nEND",
        "run() { eval \"$1\"; }; run \"ctl 'reconfig add $KB_JOIN_MEMBER_POD_FQDN'\"",
        "ctl join_cluster $LEADER",
        "curl -X POST -d \"$KB_JOIN_MEMBER_POD_NAME\" leader:7000/v1/members",
        "curl -d \"$KB_JOIN_MEMBER_POD_NAME\" leader:7000/v1/members",
        "echo \"reconfig -add $KB_JOIN_MEMBER_POD_FQDN\" | ctl",
        "sql <<END\nALTER SYSTEM ADD FOLLOWER '$KB_JOIN_MEMBER_POD_FQDN';\nEND",
        "add() { ctl peer \"$1\" \"$2\"; }; add add $KB_JOIN_MEMBER_POD_NAME"
      })
  void eachWayToAddAMemberClosesTheCycle(String join) throws SyntaxException {
    assertThat(verdict(Map.of("probe.sh", PROBE, "action.sh", join))).isEqualTo("error");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ctl acl list | ctl -h \"$KB_JOIN_MEMBER_POD_FQDN\" acl load",
        "echo 'member add is not needed: nodes join by themselves'",
        "sql -e 'SELECT a FROM users JOIN grants USING (id)' > /tmp/accounts",
        "exit 1"
      })
  void aJoinThatAddsNoMemberIsNotWhatTheProbeWaitsFor(String join) throws SyntaxException {
    assertThat(verdict(Map.of("probe.sh", PROBE, "action.sh", join))).isEqualTo("none");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ctl member add $HOSTNAME; exec server",
        "exec server --join seed:7000",
        "exec server -retry-join=seed",
        "(sleep 5; ctl member add $HOSTNAME) & exec server"
      })
  void aPodThatJoinsByItselfIsSound(String start) throws SyntaxException {
    assertThat(verdict(Map.of("probe.sh", PROBE, "start.sh", start))).isEqualTo("none");
  }

  @Test
  void aMarkerThatThePodAlsoWritesIsSound() throws SyntaxException {
    Map<String, String> files =
        Map.of("probe.sh", "test -f /data/joined", "start.sh", "touch /data/joined; exec server");

    assertThat(verdict(files)).isEqualTo("none");
  }

  @Test
  void aMarkerThatOnlyTheFirstPodWritesStillDeadlocks() throws SyntaxException {
    String start = "if [ \"${HOSTNAME##*-}\" = 0 ]; then touch /data/joined; fi; exec server";

    assertThat(verdict(Map.of("probe.sh", "test -f /data/joined", "start.sh", start)))
        .isEqualTo("error");
  }

  @Test
  void callsThatMultiplyEndInANote() throws SyntaxException {
    String script =
        IntStream.range(0, 20)
            .mapToObj(i -> "f%d() { f%2$d; f%2$d; f%2$d; }\n".formatted(i, i + 1))
            .collect(Collectors.joining("", "", "f0"));

    assertThat(verdict(Map.of("start.sh", script))).isEqualTo("note");
  }

  @Test
  void aWaitAfterTheEngineHasStartedIsSound() throws SyntaxException {
    String start = "server &\nuntil " + PROBE + "; do sleep 1; done\nwait";

    assertThat(verdict(Map.of("start.sh", start))).isEqualTo("none");
  }

  private static String verdict(Map<String, String> files) throws SyntaxException {
    return verdict("readinessProbe", "RuntimeReady", files);
  }

  private static String verdict(String probe, String condition, Map<String, String> files)
      throws SyntaxException {
    ObjectNode data = JsonNodeFactory.instance.objectNode();
    data.put("action.sh", JOIN).put("lib.sh", LIBRARY).put("start.sh", "exec server");
    files.forEach(data::put);
    List<Node> documents = Documents.read(ADDON.formatted(probe, condition, data));
    return Verdicts.of(Verdicts.check(documents, "1.2", AddonScope.WHOLE));
  }

  private static List<Named<String>> scripts(String file) throws IOException {
    try (InputStream in = ScriptWaitsTest.class.getResourceAsStream("/scripts/" + file)) {
      return Arrays.stream(new String(in.readAllBytes(), UTF_8).split("(?m)^#=== "))
          .skip(1)
          .map(part -> Named.of(part.lines().findFirst().orElseThrow(), "# " + part))
          .toList();
    }
  }
}

package io.kbguard.engines.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.engines.Definitions;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.shell.interpreter.OrdinalBranches;
import io.kbguard.rules.shell.trace.Trace;
import java.util.List;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

/** Which role a memberJoin script gives the pods 2 and 3. */
class ObserverRolesTest {
  private static String roles(String script) {
    String command =
        JsonMapper.shared().writeValueAsString(List.of("bash", "-c", script.replace("~", "\n")));
    Definition definition =
        Definitions.withSpec(
            "{lifecycleActions: {memberJoin: {exec: {command: " + command + "}}}}");
    Trace trace = Trace.ofAction(definition, definition.action("memberJoin").orElseThrow());
    return IntStream.of(2, 3)
        .mapToObj(n -> OrdinalBranches.lastWords(trace, n, Pattern.compile("participant|observer")))
        .map(words -> String.join("/", new TreeSet<>(words)))
        .collect(Collectors.joining(" "));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "n=\"${POD##*-}\"; r=\"participant\"; if [ \"$n\" -ge 3 ]; then r=\"observer\"; fi; add"
            + " \"x:$r\"",
        "n=${POD##*-}; if (( n < 3 )); then add x:participant; else add x:observer; fi",
        "id=$((${POD##*-} + 1)); most=3; r=participant; [[ $id -gt $most ]] && r=observer; add $r",
        "n=$(echo $POD | awk -F- '{print $NF}'); [ $n -le 2 ] && r=participant || r=observer; add"
            + " $r",
        "main() { if test ${POD##*-} -gt 2; then zkCli.sh <<E~-add x:observer~E~else add"
            + " participant; fi; }; main"
      })
  void branchOnTheOrdinalIsFollowed(String script) {
    assertThat(roles(script + "; echo not an observer")).isEqualTo("participant observer");
  }

  @Test
  void observerThatIsPromotedVotes() {
    assertThat(roles("add x:observer; wait_for_sync; add x:participant"))
        .isEqualTo("participant participant");
  }

  @Test
  void branchOnAnythingElseLeavesBothOpen() {
    assertThat(roles("r=participant; if [ $COUNT -ge 3 ]; then r=observer; fi"))
        .isEqualTo("observer/participant observer/participant");
  }
}

package io.kbguard.rules.shell;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.AddonScope;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.shell.trace.Trace;
import io.kbguard.rules.shell.trace.TraceStep;
import io.kbguard.rules.tree.Documents;
import io.kbguard.rules.tree.Place;
import io.kbguard.rules.tree.SyntaxException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.JsonNodeFactory;

class TraceTest {
  private static final String DEFINITION =
      """
      apiVersion: apps.kubeblocks.io/v1
      kind: ComponentDefinition
      spec:
        vars: [{name: PORT, value: "7000"}]
        runtime: {containers: [{name: server, command: [sh, -c, %s]}]}
      """;

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
          a=1; b=2; run "$a $b ${a} ${b}"          => run 1 2 1 2
          run $(PORT) $PORT '$PORT' $OTHER         => run 7000 7000 $PORT ${OTHER}
          a=; run ${a:-x} "${a-y}" ${b:-z}         => run x  z
          a=x; a+=y; run $a                        => run xy
          f() { shift 2; run "$@"; }; f a b c d    => run c d
          exec env A=1 timeout 5 run x             => run x
          a=$(list | pick); run "$a"               => run $(list; list | pick)
          a=/x/y.sh; run ${a%/*} $(dirname $a)     => run /x /x
          run "naïve"; run {{ .Value }} é          => run {{ .Value }} é
          """)
  void wordsAreExpandedAsFarAsTheyAreKnown(String script, String last) throws SyntaxException {
    assertThat(trace(script).steps()).last().extracting(TraceStep::text).isEqualTo(last);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      textBlock =
          """
          run; other                                    => NONE
          other; run                                    => FAILS
          set -e; run; other                            => FAILS
          a | b | run || exit 1; other                  => FAILS
          a && b 2>/dev/null | run || exit 1; other     => FAILS
          ! a 2>&1 | run                                => NONE
          while ! a 2>&1 | run >/dev/null; do b; done   => WAITS
          run & other                                   => DETACHED
          a=x; if [ $a = y ]; then run; fi              => SKIPPED
          a=x; b && a=y; if [ $a = x ]; then run; fi    => FAILS
          """)
  void eachCommandKnowsWhatItsFailureLeadsTo(String script, TraceStep.FailureEffect failureEffect)
      throws SyntaxException {
    assertThat(trace(script).steps())
        .filteredOn(step -> step.program().equals("run"))
        .extracting(TraceStep::failureEffect)
        .containsExactly(failureEffect);
  }

  @Test
  void aRedirectionBelongsToTheLastCommandAlone() throws SyntaxException {
    assertThat(trace("a && b > /data/out").steps())
        .extracting(TraceStep::writes)
        .containsExactly(List.of(), List.of("/data/out"));
  }

  @Test
  void aStepOfAnInnerShellPointsAtItsOwnText() throws SyntaxException {
    Place place = trace("a; sh -c 'b; run x'").steps().get(2).place();

    assertThat(place.node().text().substring(place.start(), place.end())).isEqualTo("run x");
  }

  @Test
  void everyTruncationOfAScriptIsTraced() throws SyntaxException {
    String script =
        """
        f() { case "${1:-a}" in a|*"$b"*) ! x 2>&1 | y && shift ;; *) sh -c 'z' ;; esac; }
        for i in $(seq 3); do if [[ ! -f "$i" || $? -eq 0 ]]; then break; elif f; then :; fi; done
        cat <<END | g || exit 1
        $i
        END
        """;
    for (int end = 0; end <= script.length(); end++) {
      int length = end;
      assertThat(trace(script.substring(0, end)).steps())
          .allMatch(
              step -> step.place().start() <= step.place().end() && step.place().end() <= length);
    }
  }

  private static Trace trace(String script) throws SyntaxException {
    String yaml = DEFINITION.formatted(JsonNodeFactory.instance.stringNode(script));
    Definition definition =
        new Addon(
                Resource.in(Documents.read(yaml)),
                Target.parse("1.2"),
                AddonScope.WHOLE,
                Addon.Surroundings.NONE)
            .definitions()
            .get(0);
    return Trace.ofStart(definition, definition.containers().get(0));
  }
}

package io.kbguard.rules.shell;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.AddonScope;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.shell.interpreter.TraceCache;
import io.kbguard.rules.shell.trace.Trace;
import io.kbguard.rules.shell.trace.TraceStep;
import io.kbguard.rules.tree.Documents;
import io.kbguard.rules.tree.SyntaxException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TraceCacheTest {
  private static final String ADDON =
      """
      apiVersion: apps.kubeblocks.io/v1
      kind: ComponentDefinition
      spec:
        vars: [{name: PORT, value: "7000"}]
        scripts: [{name: s, template: s, volumeName: s}]
        runtime:
          containers:
            - name: server
              workingDir: /data
              command: [bash, -c, '/s/start.sh first']
              volumeMounts: [{name: s, mountPath: /s}]
      ---
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: s}
      data:
        start.sh: |
          . /s/library.sh
          /s/optional.sh
          echo $UNSET | serve $1 $PORT $PWD
          echo $PASSWORD
          [ -f x ] || return 1
          stop
        library.sh: |
          stop() { sh -c 'halt now'; }
          fi
        unused.sh: idle
      """;

  private final TraceCache cache = new TraceCache();

  @Test
  void aTraceIsMovedIntoTheDocumentsThatAskForIt() throws SyntaxException {
    Trace first = trace(cached(ADDON));
    List<Resource> objects = Resource.in(Documents.read(ADDON));
    Addon addon = addon(objects);
    cache.serve(addon);

    Trace again = trace(addon);

    assertThat(again.steps().get(0).command()).isSameAs(first.steps().get(0).command());
    Trace fresh = trace(addon(objects));
    assertThat(
            List.of(
                fresh.gaps(),
                fresh.calls(),
                fresh.reads(),
                fresh.strayReturns(),
                fresh.lostStatuses(),
                fresh.logged()))
        .noneMatch(List::isEmpty);
    assertThat(parts(again)).isEqualTo(parts(fresh));
  }

  @ParameterizedTest
  @CsvSource({
    "sh first, sh second",
    "7000, 7001",
    "/data, /var",
    "serve, listen",
    "halt now, halt later",
    "library.sh: |, other.sh: |",
    "unused.sh, optional.sh",
    "mountPath: /s, mountPath: /t"
  })
  void aChangedInputChangesTheTrace(String from, String to) throws SyntaxException {
    List<String> before = texts(cached(ADDON));
    String changed = ADDON.replace(from, to);

    assertThat(texts(cached(changed)))
        .isNotEqualTo(before)
        .isEqualTo(texts(addon(Resource.in(Documents.read(changed)))));
  }

  @Test
  void aScriptThatIsNotRunMayChange() throws SyntaxException {
    Trace first = trace(cached(ADDON));

    assertThat(trace(cached(ADDON.replace("idle", "busy"))).steps().get(0).command())
        .isSameAs(first.steps().get(0).command());
  }

  /** Each addon has Script objects of its own, so those are compared by their texts. */
  private static List<Object> parts(Trace trace) {
    return List.of(
        trace.steps(),
        trace.gaps(),
        trace.calls(),
        trace.runs().stream()
            .map(
                run ->
                    List.of(
                        run.holder(),
                        run.script().text(),
                        run.shell(),
                        run.from(),
                        run.reachability()))
            .toList(),
        trace.reads(),
        trace.strayReturns(),
        trace.lostStatuses(),
        trace.exports(),
        trace.logged(),
        trace.blind());
  }

  private Addon cached(String yaml) throws SyntaxException {
    Addon addon = addon(Resource.in(Documents.read(yaml)));
    cache.serve(addon);
    return addon;
  }

  private static Addon addon(List<Resource> objects) {
    return new Addon(objects, Target.parse("1.0"), AddonScope.WHOLE, Addon.Surroundings.NONE);
  }

  private static Trace trace(Addon addon) {
    Definition definition = addon.definitions().get(0);
    return Trace.ofStart(definition, definition.containers().get(0));
  }

  private static List<String> texts(Addon addon) {
    return trace(addon).steps().stream().map(TraceStep::text).toList();
  }
}

package io.kbguard.rules.shell;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.rules.Checker;
import io.kbguard.rules.Finding;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.AddonScope;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.schema.Schemas;
import io.kbguard.rules.shell.syntax.Script;
import io.kbguard.rules.tree.Documents;
import io.kbguard.rules.tree.SyntaxException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.node.JsonNodeFactory;

/** A stranger's chart may hold anything. The rules must end, and say what they left out. */
class HostileScriptsTest {
  private static final String ADDON =
      """
      apiVersion: apps.kubeblocks.io/v1
      kind: ComponentDefinition
      spec:
        scripts: [{name: s, template: s, volumeName: s, defaultMode: 0555}]
        lifecycleActions:
          memberJoin: {preCondition: RuntimeReady, exec: {container: db, command: [sh, /s/a.sh]}}
          memberLeave: {exec: {command: [sh, /s/a.sh]}}
          roleProbe: {exec: {command: [sh, /s/a.sh]}}
        runtime:
          containers: [{name: db, command: [sh, /s/a.sh], volumeMounts: [{name: s, mountPath: /s}]}]
      ---
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: s}
      data: {a.sh: %s}
      """;
  private static final Checker CHECKER = new Checker(Schemas.shipped());

  static Stream<Named<String>> tooMuchToFollow() {
    return Stream.of(
        Named.of("nested substitutions", "$(".repeat(3_000) + "a" + ")".repeat(3_000)),
        Named.of("nested blocks", "if a; then ".repeat(2_000) + "b" + "; fi".repeat(2_000)),
        Named.of("more than a ConfigMap holds", "#".repeat(Script.LONGEST + 1)),
        Named.of("a long chain", "a && ".repeat(1_000) + "b"),
        Named.of("a long elif chain", "if a; then b; " + "elif a; then b; ".repeat(2_000) + "fi"),
        Named.of("calls that double", functions(22, "f%1$d; f%1$d")),
        Named.of(
            "deep calls in deep blocks",
            functions(20, "{ ".repeat(100) + "f%d" + "; }".repeat(100))),
        Named.of(
            "brackets that are read twice",
            "(( $( ".repeat(40) + "a" + " ) ) )".repeat(40) + "\n${"));
  }

  static Stream<Named<String>> merelyOdd() {
    return Stream.of(
        Named.of("a script that sources itself", ". /s/a.sh; /s/a.sh"),
        Named.of("a value that doubles", "A=$B; " + "A=$A$A; ".repeat(200) + "run $A"),
        Named.of("a long word", "run " + "a".repeat(100_000)),
        Named.of("many words", "test " + "-a $A ".repeat(10_000)),
        Named.of("a long pipeline", "a | ".repeat(200) + "b"),
        Named.of("template braces", "# " + "{{ \"".repeat(20_000)),
        Named.of(
            "a comment full of settings", "# " + "state initial-cluster-state=new ".repeat(5_000)));
  }

  @ParameterizedTest
  @MethodSource("tooMuchToFollow")
  void whatIsTooMuchToFollowIsNoted(String script) throws SyntaxException {
    assertThat(rulesThatFire(script)).contains("not-checked");
  }

  @ParameterizedTest
  @MethodSource("merelyOdd")
  void whatIsMerelyOddIsFollowed(String script) throws SyntaxException {
    assertThat(rulesThatFire(script)).doesNotContain("not-checked", "script-syntax");
  }

  private static String functions(int count, String callOfNext) {
    return IntStream.range(0, count)
        .mapToObj(i -> "f" + i + "() { " + callOfNext.formatted(i + 1) + "; }\n")
        .collect(Collectors.joining("", "", "f0"));
  }

  private static List<String> rulesThatFire(String script) throws SyntaxException {
    String yaml = ADDON.formatted(JsonNodeFactory.instance.stringNode(script));
    Addon addon =
        new Addon(
            Resource.in(Documents.read(yaml)),
            Target.parse("1.2"),
            AddonScope.WHOLE,
            Addon.Surroundings.NONE);
    return CHECKER.check(addon).stream().map(Finding::rule).toList();
  }
}

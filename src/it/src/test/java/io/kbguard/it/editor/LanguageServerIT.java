package io.kbguard.it.editor;

import static io.kbguard.it.editor.Examples.changed;
import static io.kbguard.it.editor.Examples.definitionOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.eclipse.lsp4j.CodeAction;
import org.eclipse.lsp4j.Diagnostic;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code kbguard lsp}, through its protocol. */
class LanguageServerIT {
  private static final String COULD_NOT = "could-not-check";
  private static final String MANIFEST =
      """
      apiVersion: apps.kubeblocks.io/v1
      kind: ComponentDefinition
      metadata:
        name: db
      spec:
        runtime: {containers: [{name: db, image: db}]}
        lifecycleActions:
          postProvision: {exec: {command: [echo, "é😀"]},\tpreCondition: Soon}
      """;

  private static Editor editor;

  private final Path chart = Examples.copy("fixed");
  private final Path definition = definitionOf(chart);
  private final Path join = chart.resolve("scripts/join.sh");

  @BeforeAll
  static void start() throws IOException {
    editor = new Editor();
  }

  @AfterAll
  static void stop() {
    editor.close();
  }

  @AfterEach
  void closeTheFiles() {
    editor.closeAll();
  }

  private static List<String> rules(List<Diagnostic> findings) {
    return findings.stream().map(each -> each.getCode().getLeft()).toList();
  }

  private String withMissingScript() {
    return changed(definition, "/scripts/leave.sh", "/scripts/gone.sh");
  }

  @Test
  void anUnsavedScriptOrValueChangesTheFindingsOfTheChart() {
    assertThat(editor.open(definition)).isEmpty();
    List<Diagnostic> inScript = editor.edit(join, Scratch.read(join) + "if true; then\n");
    assertThat(rules(inScript)).contains("script-syntax");
    assertThat(editor.open(join)).isEmpty();

    editor.edit(definition, changed(definition, "/scripts/leave.sh", "{{ .Values.leave }}"));
    Path values = chart.resolve("values.yaml");
    editor.edit(values, Scratch.read(values) + "leave: /scripts/gone.sh\n");
    editor.awaitFindings(definition, found -> rules(found).contains("missing-script"));
    editor.edit(values, Scratch.read(values) + "leave: /scripts/leave.sh\n");
    editor.awaitFindings(definition, List::isEmpty);
  }

  @Test
  void aFileThatWasNeverSavedCountsUntilItIsClosed() {
    assertThat(rules(editor.edit(definition, withMissingScript()))).contains("missing-script");
    Path added = chart.resolve("scripts/gone.sh");
    editor.edit(added, Scratch.read(chart.resolve("scripts/leave.sh")));
    editor.awaitFindings(definition, List::isEmpty);
    editor.closeFile(added);
    editor.awaitFindings(definition, found -> rules(found).contains("missing-script"));
    editor.closeFile(definition);
    editor.awaitFindings(definition, List::isEmpty);
    assertThat(added).doesNotExist();
  }

  @Test
  void theSettingsAndTheBaselineApply() {
    Path settings = Scratch.write(chart.resolve(".kbguard.yaml"), "severities: {}\n");
    assertThat(rules(editor.edit(definition, withMissingScript()))).contains("missing-script");
    editor.edit(settings, "severities: {missing-script: off}\n");
    editor.awaitFindings(definition, found -> !rules(found).contains("missing-script"));
    assertThat(rules(editor.edit(settings, "severities: {}\nnonsense: 1\n")))
        .containsExactly(COULD_NOT);
    editor.edit(settings, "severities: {}\n");
    editor.awaitFindings(definition, found -> rules(found).contains("missing-script"));

    editor.save(definition);
    Program.of(Tools.KBGUARD, "lint", chart, "--write-baseline", "--no-cache").run().orFail();
    editor.save(definition);
    editor.awaitFindings(definition, List::isEmpty);
  }

  @ParameterizedTest
  @ValueSource(strings = {"{{ if }}", "{{ .Values.a.b.c }}", "{{ nosuch 1 }}", "{{ fail \"no\" }}"})
  void aTemplateThatDoesNotRenderGetsOneFindingAtHelmsLine(String typed) {
    String text =
        withMissingScript().replace("  volumes:", "  description: " + typed + "\n  volumes:");
    List<Diagnostic> findings = editor.edit(definition, text);
    assertThat(rules(findings)).containsExactly(COULD_NOT);
    assertThat(editor.textAt(definition, findings.get(0).getRange()))
        .isEqualTo("description: " + typed);
    assertThat(rules(editor.edit(definition, withMissingScript()))).contains("missing-script");
  }

  @Test
  void brokenYamlIsReportedInItsOwnFile() {
    for (String name : List.of("values.yaml", "Chart.yaml", "templates/cmpv.yaml")) {
      Path file = chart.resolve(name);
      List<Diagnostic> findings = editor.edit(file, "a: 1\nb: c: d\n" + Scratch.read(file));
      assertThat(rules(findings)).as(name).containsExactly(COULD_NOT);
      assertThat(editor.textAt(file, findings.get(0).getRange())).as(name).isEqualTo("b: c: d");
      assertThat(editor.open(file)).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n"})
  void positionsAreRightWithTabsAndTextBeyondAscii(String lineEnd) {
    Path manifest = Scratch.folder("é").resolve("db.yaml");
    Scratch.write(manifest, "");
    Path template = chart.resolve("templates/db.yaml");
    for (Path file : List.of(manifest, template)) {
      Diagnostic finding =
          only("precondition-invalid", editor.edit(file, MANIFEST.replace("\n", lineEnd)));
      assertThat(editor.textAt(file, finding.getRange())).isEqualTo("Soon");
    }
    String script = Scratch.read(join) + "\techo 'é😀'\t\"$KB_POD_NAME\"\n";
    Diagnostic finding =
        only("unprovided-variable", editor.edit(join, script.replace("\n", lineEnd)));
    assertThat(editor.textAt(join, finding.getRange())).isEqualTo("$KB_POD_NAME");
  }

  private static Diagnostic only(String rule, List<Diagnostic> findings) {
    assertThat(rules(findings)).containsOnlyOnce(rule);
    return findings.get(rules(findings).indexOf(rule));
  }

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n"})
  void aFixIsMadeInTheUnsavedText(String lineEnd) {
    String sound = ("# 😀\n" + Scratch.read(definition)).replace("\n", lineEnd);
    assertThat(editor.edit(definition, sound.replace("serviceKind:", "servicekind:"))).isNotEmpty();
    Collection<CodeAction> actions = editor.actions(definition, "servicekind").values();
    assertThat(actions).extracting(CodeAction::getKind).contains("source.fixAll.kbguard");
    CodeAction fix =
        actions.stream().filter(each -> Boolean.TRUE.equals(each.getIsPreferred())).findAny().get();
    assertThat(editor.apply(fix)).isEmpty();
    assertThat(editor.text(definition)).isEqualTo(sound);
  }

  @Test
  void anUnsafeFixIsOfferedButNeitherPreferredNorPartOfFixAll() {
    Path deadlocked = definitionOf(Examples.copy("deadlocked"));
    String text = Scratch.read(deadlocked);
    Diagnostic finding = only("join-deadlock", editor.open(deadlocked));
    String line = text.lines().toList().get(finding.getRange().getStart().getLine());
    Map<String, CodeAction> actions = editor.actions(deadlocked, line);
    assertThat(actions.values()).extracting(CodeAction::getKind).containsOnly("quickfix");
    CodeAction fix = actions.get("Remove `externalManaged` (review it)");
    assertThat(fix.getIsPreferred()).isFalse();
    assertThat(editor.apply(fix)).isEmpty();
    assertThat(editor.text(deadlocked))
        .isEqualTo(text.replace("      externalManaged: true\n", ""));
  }

  @Test
  void aCommentWaivesAFindingAndChangesNothingThatRenders() {
    String broken = changed(definition, "  serviceKind:", "  colour: red\n  serviceKind:");
    editor.edit(definition, broken);
    editor.save(definition);
    String rendered = Program.of(Tools.find("helm"), "template", chart).run().orFail().out();
    CodeAction waive = editor.actions(definition, "colour").get("Waive unknown-field on this line");
    assertThat(editor.apply(waive)).isEmpty();
    editor.save(definition);
    assertThat(Program.of(Tools.find("helm"), "template", chart).run().out()).isEqualTo(rendered);
  }

  @Test
  void aScriptTakesACommentAboveItsCommandButNotInAHereDocument() {
    String script = Scratch.read(join);
    editor.edit(join, script + "echo \\\n  \"$KB_POD_NAME\"\n");
    String onThisLine = "Waive unprovided-variable on this line";
    assertThat(editor.apply(editor.actions(join, "$KB_POD_NAME").get(onThisLine))).isEmpty();
    assertThat(editor.text(join)).contains("reason\necho \\\n");

    editor.edit(join, script + "cat <<END\n$KB_POD_NAME\nEND\n");
    assertThat(editor.actions(join, "$KB_POD_NAME"))
        .containsOnlyKeys("Waive unprovided-variable for this ComponentDefinition");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "  annotations:\n    {{- dict \"a\" \"b\" | toYaml | nindent 4 }}\n",
        "  annotations:\n    kbguard.io/waive: unknown-field -- ours\n",
        "  annotations:\n    kbguard.io/waive: |\n      unknown-field -- ours\n"
      })
  void whatAdmissionWouldDenyIsWaivedByAnAnnotation(String annotations) {
    Path deadlocked = definitionOf(Examples.copy("deadlocked"));
    String field = annotations.contains("unknown-field") ? "  colour: red\n" : "";
    editor.edit(deadlocked, changed(deadlocked, "spec:\n", annotations + "spec:\n" + field));
    Map<String, CodeAction> actions = editor.actions(deadlocked, "RuntimeReady");
    assertThat(actions).doesNotContainKey("Waive join-deadlock on this line");
    assertThat(rules(editor.apply(actions.get("Waive join-deadlock for this ComponentDefinition"))))
        .doesNotContain("join-deadlock", "unknown-field", "waiver", COULD_NOT);
  }

  @Test
  void hoverExplainsARuleAndSaysWhereAVariableComesFrom() {
    editor.edit(definition, withMissingScript());
    assertThat(editor.hover(definition, "/scripts/gone.sh")).startsWith("# missing-script");
    assertThat(editor.hover(definition, "serviceKind")).isEmpty();

    editor.edit(join, Scratch.read(join) + "echo \"$POD_NAME\"\n");
    assertThat(editor.hover(join, "${PEERS"))
        .contains("`vars`", "`componentVarRef`", "templates/cmpd.yaml:", "- name: PEERS");
    assertThat(editor.hover(join, "$KB_JOIN_MEMBER_POD_FQDN"))
        .contains("each call of `memberJoin`");
    // The container has it, but an action does not get a container's env.
    assertThat(editor.hover(join, "$POD_NAME")).contains("does not give it to `memberJoin`");
  }

  @Test
  void definitionLeadsToAScriptAndToAVariablesDeclaration() {
    Path start = chart.resolve("scripts/start.sh");
    editor.open(definition);
    editor.open(start);
    editor.edit(
        join,
        Scratch.read(join)
            + "other() { local id=0; }\nfolder=/scripts\n\"$folder\"/leave.sh \"${id}\"\n");
    assertThat(editor.definitions(definition, "/scripts/join.sh"))
        .containsExactly("join.sh: #!/bin/sh");
    assertThat(editor.definitions(join, "/leave.sh")).containsExactly("leave.sh: #!/bin/sh");
    assertThat(editor.definitions(join, "${PEERS")).containsExactly("cmpd.yaml: - name: PEERS");
    assertThat(editor.definitions(start, "${POD_NAME"))
        .containsExactly("cmpd.yaml: - name: POD_NAME");
    assertThat(editor.definitions(join, "${id}"))
        .containsExactly("join.sh: id=${KB_JOIN_MEMBER_POD_NAME##*-}");
    assertThat(editor.definitions(join, "zkCli.sh")).isEmpty();
  }

  @Test
  void anEditToALibraryReachesTheChartsThatUseIt() {
    Path library = chart.resolveSibling("lib");
    Scratch.write(
        library.resolve("Chart.yaml"),
        "{apiVersion: v2, name: lib, version: 1.0.0, type: library}");
    Path helper =
        Scratch.write(
            library.resolve("templates/_lib.tpl"),
            "{{- define \"lib.kind\" }}\nserviceKind: zookeeper\n{{- end }}\n");
    Path metadata = chart.resolve("Chart.yaml");
    Scratch.write(
        metadata,
        Scratch.read(metadata)
            + "dependencies: [{name: lib, version: 1.0.0, repository: 'file://../lib'}]\n");
    editor.edit(
        definition,
        changed(definition, "serviceKind: zookeeper", "{{- include \"lib.kind\" . | nindent 2 }}"));
    editor.type(helper, changed(helper, "serviceKind", "colour"));
    Diagnostic finding = editor.awaitFindings(helper, found -> !found.isEmpty()).get(0);
    assertThat(editor.textAt(helper, finding.getRange())).isEqualTo("colour");
  }

  @Test
  void theChartOfAnotherProjectIsLeftAlone() {
    Path other = Scratch.folder("other");
    Scratch.write(other.resolve("Chart.yaml"), "{apiVersion: v2, name: web, version: 1.0.0}");
    Path template = Scratch.write(other.resolve("templates/a.yaml"), "kind: Service\n");
    assertThat(editor.open(template)).isEmpty();
    assertThat(editor.edit(template, "{{ if }}")).isEmpty();
  }

  @Test
  void aChartThatNeverEndsDelaysNoOtherAndRecoversAtItsNextEdit() {
    List<Path> slow = Stream.generate(() -> definitionOf(Examples.copy("fixed"))).limit(2).toList();
    slow.forEach(file -> editor.type(file, Examples.ENDLESS + Scratch.read(file)));
    assertThat(rules(editor.edit(definition, withMissingScript()))).contains("missing-script");
    assertThat(slow).noneMatch(editor::hasHeardOf);

    slow.forEach(file -> editor.type(file, Scratch.read(file)));
    // Had the old check run into Helm's limit, its failure would be the first message.
    slow.forEach(file -> assertThat(editor.awaitFindings(file, any -> true)).isEmpty());
  }

  @Test
  void aThousandEditsLeaveNoMemoryAndNoThreadsBehind() {
    IntConsumer edit =
        number -> {
          String typed = number % 10 == 0 ? "{{ if }}" : "edit " + number;
          String text =
              withMissingScript().replace("  volumes:", "  description: " + typed + "\n  volumes:");
          assertThat(rules(editor.edit(definition, text)))
              .contains(number % 10 == 0 ? COULD_NOT : "missing-script");
        };
    IntStream.rangeClosed(1, 101).forEach(edit);
    long heap = liveBytes();
    long threads = threads();
    long helpers = editor.process().children().count();
    IntStream.rangeClosed(102, 1101).forEach(edit);

    // One edit's text, objects and findings come to about 100 KB.
    assertThat(liveBytes()).isLessThan(heap + (1 << 20));
    assertThat(threads()).isLessThanOrEqualTo(threads);
    assertThat(editor.process().children().count()).isLessThanOrEqualTo(helpers);
  }

  /** Only every fourth run of the serial collector leaves no dead space, which counts as arrays. */
  private static long liveBytes() {
    return LongStream.generate(LanguageServerIT::bytesAfterACollection)
        .limit(4)
        .min()
        .orElseThrow();
  }

  private static long bytesAfterACollection() {
    List<String> lines = jcmd("GC.class_histogram").lines().toList();
    return Long.parseLong(lines.get(lines.size() - 1).replaceFirst(".* ", ""));
  }

  /** Leaves out the compilers' threads, which Java starts and ends as it sees fit. */
  private static long threads() {
    return jcmd("Thread.print").lines().filter(line -> line.matches("\"(?!C[12] ).*")).count();
  }

  private static String jcmd(String command) {
    return Program.of(Tools.ofJdk("jcmd"), editor.process().pid(), command).run().orFail().out();
  }
}

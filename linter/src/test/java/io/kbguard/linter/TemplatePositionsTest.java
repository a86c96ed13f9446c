package io.kbguard.linter;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.linter.chart.Chart;
import io.kbguard.linter.chart.ChartLoader;
import io.kbguard.linter.config.ValueSet;
import io.kbguard.linter.files.FileBoundary;
import io.kbguard.linter.helm.HelmValues;
import io.kbguard.linter.render.ManifestSet;
import io.kbguard.linter.source.Snippet;
import io.kbguard.linter.source.SourceFile;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each chart renders the word BAD, and marks the places in its sources where that comes from. */
class TemplatePositionsTest {
  private static final String HEAD = "apiVersion: v1\nkind: Sample\nmetadata:\n  name: sample\n";

  private Workspace files;
  private HelmValues values = HelmValues.NONE;

  @BeforeEach
  void startChart(@TempDir Path root) {
    files = new Workspace(root).chart("db");
  }

  @Test
  void aValueInALoopOfObjects() throws Exception {
    template(
        """
        {{- range list "8" "9" }}
        ---
        apiVersion: v1
        kind: Sample
        metadata:
          name: db-{{ . }}
        spec:
          join:
            mode: sound
          leave:
            mode: »BAD
        {{- end }}
        """);
    assertValuesAreAtTheMarks();
  }

  @Test
  void aValueInALoopOfItemsBetweenLiteralOnes() throws Exception {
    body(
        """
        ports:
          - name: first
            port: 1
          {{- range list "BAD-a" "BAD-b" }}
          - name: looped
            port: »{{ . }}
          {{- end }}
          - name: last
            port: {{ add 1 1 }}
        """);
    assertValuesAreAtTheMarks();
  }

  @Test
  void theBranchThatWasTaken() throws Exception {
    body(
        """
        {{- if .Values.tls }}
        probe:
          scheme: https
          mode: BAD
        {{- else }}
        probe:
          scheme: http
          mode: »BAD
        {{- end }}
        """);
    assertValuesAreAtTheMarks();
  }

  @Test
  void theRightOneOfSeveralLikeDocuments() throws Exception {
    String document =
        "---\n" + HEAD.replace("sample", "{{ print 1 }}") + "mode: %s{{ print %s }}\n";
    template(
        document.formatted("", "\"fine\"")
            + document.formatted("»", "\"BAD\"")
            + document.formatted("", "\"fine\""));
    assertValuesAreAtTheMarks();
  }

  @Test
  void aHelperThatAnotherHelperIncludes() throws Exception {
    files.file(
        "db/templates/_helpers.tpl",
        """
        {{- define "db.unused" -}}
        mode: BAD
        {{- end }}
        {{- define "db.action" -}}
        {{- if true -}}
        retries: 1
        {{- end }}
        mode: »BAD
        {{- end }}
        {{- define "db.actions" -}}
        join:
          {{- include "db.action" . | nindent 2 }}
        {{- end }}
        """);
    body(
        """
        mode: fine
        actions:
          {{- include "db.actions" . | nindent 2 }}
        """);
    assertValuesAreAtTheMarks();
  }

  @Test
  void aHelperWhoseNameIsComputed() throws Exception {
    files.file(
        "db/templates/_helpers.tpl",
        """
        {{- define "db.join.v9" -}}
        mode: »BAD
        {{- end }}
        """);
    body(
        """
        join:
          {{- include (printf "db.join.v%d" 9) . | nindent 2 }}
        """);
    assertValuesAreAtTheMarks();
  }

  @Test
  void aHelperOfAnAliasedLibraryChart() throws Exception {
    files
        .chart(
            "db",
            "dependencies: [{name: lib, alias: extra, version: 1.0.0, repository: file://../lib}]")
        .chart("lib", "type: library")
        .file("lib/templates/_lib.tpl", "{{- define \"lib.join\" -}}\nmode: »BAD\n{{- end }}\n");
    body("join:\n  {{- include \"lib.join\" . | nindent 2 }}\n");
    assertValuesAreAtTheMarks();
  }

  @Test
  void aHelperThatReturnsOneValuePointsAtItsCall() throws Exception {
    files.file("db/templates/_helpers.tpl", "{{- define \"db.mode\" -}}\nBAD\n{{- end }}\n");
    body("mode: »{{ include \"db.mode\" . }}\n");
    assertValuesAreAtTheMarks();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "actions: {{- toYaml .Values.life.actions | nindent 2 }}\n",
        "actions:\n{{ .Values.life.actions | toYaml | indent 2 }}\n",
        "{{- with $.Values.life.actions }}\nactions:\n  {{- toYaml . | nindent 2 }}\n{{- end }}\n",
        "{{- $all := .Values.life.actions }}\nactions:\n  {{- toYaml $all | nindent 2 }}\n",
        "actions:\n  {{- tpl (toYaml .Values.life.actions) . | nindent 2 }}\n"
      })
  void valuesThatATemplateCopies(String copy) throws Exception {
    files.file(
        "db/values.yaml",
        """
        other:
          mode: BAD
        life:
          actions:
            # toYaml sorts these keys.
            switchover:
              mode: fine
            join:
              retries: 2
              mode: »BAD
            dump:
              mode: fine
        """);
    body(copy);
    assertValuesAreAtTheMarks();
  }

  @Test
  void aValuesFileThatOverridesCopiedValues() throws Exception {
    files
        .file("db/values.yaml", "actions:\n  join:\n    exec: {}\n    mode: fine\n    retries: 1\n")
        .file("prod.yaml", "actions:\n  join:\n    mode: »BAD\n");
    values =
        new HelmValues(
            List.of(new SourceFile("prod.yaml", Files.readString(files.path("prod.yaml")))),
            List.of());
    body("actions: {{- toYaml .Values.actions | nindent 2 }}\n");
    assertValuesAreAtTheMarks();
  }

  @Test
  void aFileOfYamlThatATemplateCopies() throws Exception {
    files.file("db/files/join.yaml", "retries: 1\nmode: »BAD\n");
    body("join:\n  {{- .Files.Get \"files/join.yaml\" | nindent 2 }}\n");
    assertValuesAreAtTheMarks();
  }

  @Test
  void flowStyle() throws Exception {
    body(
        """
        join: {retries: 1, exec: {container: »BAD-1}}
        command: [sh, »BAD-2]
        ports:
          - {name: a, port: 1}
          - {name: »BAD-3, port: {{ add 1 1 }} }
        roles: [
          leader,
          »BAD-4
        ]
        """);
    assertValuesAreAtTheMarks();
  }

  @Test
  void anAliasPointsAtItsAnchor() throws Exception {
    body(
        """
        join: &action
          mode: »BAD
        leave: *action
        dump:
          <<: *action
        """);
    assertValuesAreAtTheMarks();
  }

  @Test
  void aTemplateWithWindowsLineEnds() throws Exception {
    template((HEAD + "{{- if true }}\njoin:\n  mode: »BAD\n{{- end }}\n").replace("\n", "\r\n"));
    assertValuesAreAtTheMarks();
  }

  @Test
  void aSubchartAndItsOwnValues() throws Exception {
    files
        .file("db/values.yaml", "join:\n  mode: BAD\n")
        .chart("db/charts/part")
        .file("db/charts/part/values.yaml", "join:\n  mode: »BAD\n")
        .file(
            "db/charts/part/templates/a.yaml",
            HEAD + "mode: »BAD\njoin: {{- toYaml .Values.join | nindent 2 }}\n");
    assertValuesAreAtTheMarks();
  }

  @Test
  void aHookIsRenderedLikeAnyOtherObject() throws Exception {
    body("  annotations:\n    helm.sh/hook: post-install\nmode: »BAD\n");
    assertValuesAreAtTheMarks();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "  start.sh: |-\n    {{- .Files.Get \"scripts/run.sh\" | nindent 4 }}\n",
        "  start.sh: {{ .Files.Get \"scripts/run.sh\" | quote }}\n",
        "  {{- (.Files.Glob \"scripts/*\").AsConfig | nindent 2 }}\n",
        "  start.sh: |\n    set -e\n    {{- tpl (.Files.Get \"scripts/run.sh\") . | nindent 4 }}\n"
      })
  void aScriptFileAmongOthersWithTheSameLine(String inclusion) throws Exception {
    files
        .file("db/old/run.sh", "#!/bin/sh\necho old\nuntil BAD; do sleep 1; done\n")
        .file("db/scripts/run.sh", "#!/bin/sh\n\necho né\nuntil »BAD; do sleep 1; done\n");
    body("data:\n" + inclusion);
    assertTextsAreAtTheMarks();
  }

  @Test
  void oneOfTwoScriptsThatDifferOnlyFarFromThePlace() throws Exception {
    String middle = "echo\n".repeat(100);
    files
        .file("db/scripts/backup.sh", "wait BAD\n" + middle + "backup\n")
        .file("db/scripts/restore.sh", "wait »BAD\n" + middle + "restore\n");
    body("command:\n  - |\n    {{- .Files.Get \"scripts/restore.sh\" | nindent 4 }}\n");
    assertTextsAreAtTheMarks();
  }

  @Test
  void aTemplatedLineOfAScriptFile() throws Exception {
    files.file("db/scripts/run.sh", "#!/bin/sh\necho start\n{{ .Chart.Name }}ctl wait »BAD\n");
    body("run.sh: |\n  {{- tpl (.Files.Get \"scripts/run.sh\") . | nindent 2 }}\n");
    assertTextsAreAtTheMarks();
  }

  @Test
  void inlineScriptsWithTheSameText() throws Exception {
    body(
        """
        join:
          - |
            echo start
            wait »BAD
        leave:
          - |
            echo start
            wait »BAD
        short: sh -c 'wait »BAD'
        """);
    assertTextsAreAtTheMarks();
  }

  @Test
  void aTemplatedLineOfAnInlineScriptAfterACondition() throws Exception {
    body(
        """
        command:
          - sh
          - |
            {{- if .Values.debug }}
            set -x
            {{- end }}
            echo start
            {{ .Chart.Name }}ctl wait --port {{ add 1 1 }} »BAD
        """);
    assertTextsAreAtTheMarks();
  }

  @Test
  void aFoldedScript() throws Exception {
    body("command: >\n  echo start;\n  wait »BAD;\n  echo done\n");
    assertTextsAreAtTheMarks();
  }

  @Test
  void aShellFunctionThatAHelperHolds() throws Exception {
    files.file(
        "db/templates/_shell.tpl",
        "{{- define \"db.wait\" }}\nwait_for() {\n  ask »BAD\n}\n{{- end }}\n");
    body("common.sh: |\n  #!/bin/sh\n  {{- include \"db.wait\" . | nindent 2 }}\n");
    assertTextsAreAtTheMarks();
  }

  @Test
  void oneOfThousandsOfLinesThatAreAlike() throws Exception {
    String item = "  - name: {{ .Chart.Name }}\n    mode: %s\n";
    body("items:\n" + (item.formatted("sound").repeat(999) + item.formatted("»BAD")).repeat(3));
    assertValuesAreAtTheMarks();
  }

  @Test
  void oneOfHundredsOfDocumentsThatAreAlike() throws Exception {
    String document = "---\n" + HEAD + "mode: %s\n";
    template((document.formatted("sound").repeat(149) + document.formatted("»BAD")).repeat(3));
    assertValuesAreAtTheMarks();
  }

  @Test
  void aDocumentAfterHundredsThatAreNotRendered() throws Exception {
    String document = "---\n" + HEAD + "mode: %s\n";
    template(
        "{{- if false }}\n"
            + document.formatted("sound").repeat(300)
            + "{{- end }}\n"
            + document.formatted("»BAD"));
    assertValuesAreAtTheMarks();
  }

  private void template(String text) {
    files.file("db/templates/a.yaml", text);
  }

  private void body(String text) {
    template(HEAD + text);
  }

  private void assertValuesAreAtTheMarks() throws InputException {
    assertAtTheMarks(Place::of);
  }

  private void assertTextsAreAtTheMarks() throws InputException {
    assertAtTheMarks(
        node -> Place.inText(node, node.text().indexOf("BAD"), node.text().indexOf("BAD") + 3));
  }

  private void assertAtTheMarks(Function<Node, Place> place) throws InputException {
    Chart chart = ChartLoader.load(files.path("db"), FileBoundary.within(files.path("")));
    ManifestSet unit =
        ManifestSet.ofChart(chart, new ValueSet("", values), Workspace.HELM.render(chart, values));
    List<Node> nodes = new ArrayList<>();
    unit.resources().forEach(resource -> resource.node().walk(nodes::add));
    assertThat(
            nodes.stream()
                .filter(node -> node.text().contains("BAD"))
                .map(node -> files.show(Snippet.of(unit.locate(place.apply(node)))))
                .distinct())
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(files.marks());
  }
}

package io.kbguard.cli;

import static io.kbguard.cli.Repo.DEFINITION;
import static io.kbguard.cli.Repo.template;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** The fixes that a person should review. In a fixture, {@code «old¦new»} marks an edit. */
class UnsafeFixTest {
  private static final String FILE = template("db");
  private static final String[] UNSAFE = {"--fix", "--unsafe-fixes"};

  private static final String SCRIPTED =
      """
      apiVersion: apps.kubeblocks.io/v1
      kind: ComponentDefinition
      metadata:
        name: db
      spec:
        scripts:
          - name: scripts
      %s      template: scripts
            namespace: default
            volumeName: scripts
        runtime:
          containers:
            - name: db
              image: %s
              command: %s
              volumeMounts: [{name: scripts, mountPath: /opt/db}]
      ---
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: scripts
      data:
        common.sh: |
          read -r line <<< text
        start.sh: |
      %s
      """;
  private static final String MODE = "      defaultMode: 0555\n";
  private static final String PLAIN = "    #!/bin/sh\n    exec db";

  private static final String CLUSTER =
      """
      apiVersion: apps.kubeblocks.io/v1
      kind: Cluster
      metadata:
        name: one
      spec:
        terminationPolicy: Delete
        componentSpecs:
          - name: db
            componentDef: db
            replicas: 1
      """;

  private Repo repo;

  @BeforeEach
  void writeASoundChart(@TempDir Path folder) {
    repo = Repo.in(folder).chart("db").version("db", "1.2.0");
  }

  private static String before(String fixture) {
    return fixture.replaceAll("«([^¦]*)¦[^»]*»", "$1");
  }

  private static String after(String fixture) {
    return fixture.replaceAll("«[^¦]*¦([^»]*)»", "$1");
  }

  private static String scripted(String mode, String command, String script) {
    return SCRIPTED.formatted(mode, "db:1-bookworm", command, script);
  }

  private static String withCluster(String lines) {
    return DEFINITION + "  serviceVersion: 3.1.10\n---\n" + CLUSTER + lines;
  }

  static Stream<Arguments> fields() {
    return Stream.of(
        argumentSet(
            "a renamed field",
            DEFINITION
                + "  systemAccounts:\n    - name: root\n"
                + "      «passwordGenerationPolicy¦passwordConfig»: # long\n        length: 16\n"),
        argumentSet(
            "a field that moved into a mapping",
            withCluster(
                "  services:\n    - name: db\n"
                    + "      «serviceType¦spec:\n        type»: {{ \"NodePort\" }} # open\n")),
        argumentSet(
            "a field that is indented too far",
            DEFINITION
                + "  replicasLimit:\n    minReplicas: 1\n    maxReplicas: 3\n"
                + "«  ¦»  labels:\n«  ¦»    # ours\n«  ¦»    team: db\n  provider: us\n"),
        argumentSet("a null", DEFINITION + "  «provider: ~ ¦»# nobody\n«  description:\n¦»"),
        argumentSet("a null in braces", DEFINITION + "  labels: {a: b«, c: null¦»}\n"),
        argumentSet(
            "a null after a dash", DEFINITION + "  vars:\n    - «value:\n      ¦»name: EMPTY\n"),
        argumentSet(
            "a null from a value",
            DEFINITION
                + "«¦  {{- if not (has .Values.by (list nil \"\")) }}\n»"
                + "  provider: {{ .Values.by }}\n«¦  {{- end }}\n»"),
        argumentSet(
            "a null from a quoted value",
            DEFINITION
                + "«¦  {{- if not (kindIs \"invalid\" .Values.by) }}\n»"
                + "  provider: {{ .Values.by | quote }}\n«¦  {{- end }}\n»"),
        argumentSet(
            "a list whose items all have conditions",
            DEFINITION
                + """
                «¦  {{- if or (not .Chart.Name) .Values.more }}
                »  vars:
                «¦  {{- end }}
                »  {{- if not .Chart.Name }}
                  - {name: A, value: a}
                  {{- end }}
                  {{- range $name := .Values.more }}
                  - {name: {{ $name }}, value: b}
                  {{- end }}
                  provider: us
                """),
        argumentSet(
            "a list from a helper",
            DEFINITION
                + """
                «¦  {{- if include "none" . | trim }}
                »  vars:
                «¦  {{- end }}
                »    {{- include "none" . | nindent 4 }}
                  provider: us
                {{- define "none" }}{{ end }}
                """));
  }

  static Stream<Arguments> scriptsAndReferences() {
    return Stream.of(
        argumentSet(
            "a mode", scripted("      defaultMode: 0«440¦550»\n", "[/opt/db/start.sh]", PLAIN)),
        argumentSet("a missing mode", scripted("«¦" + MODE + "»", "[/opt/db/start.sh]", PLAIN)),
        argumentSet(
            "a first line", scripted(MODE, "[/opt/db/start.sh]", "«¦    #!/bin/sh\n»    exec db")),
        argumentSet(
            "the shell in a first line",
            scripted(MODE, "[/opt/db/start.sh]", "    #!/usr/bin/env «¦ba»sh\n    cat <<< a")),
        argumentSet(
            "the shell of the script that sources another",
            scripted(MODE, "[/opt/db/start.sh]", "    #!/bin/«¦ba»sh\n    . /opt/db/common.sh")),
        argumentSet(
            "the shell in a script",
            scripted(MODE, "[/opt/db/start.sh]", "    #!/bin/sh\n    «¦ba»sh /opt/db/common.sh")),
        argumentSet(
            "the shell in a command", scripted(MODE, "[/bin/«¦ba»sh, /opt/db/common.sh]", PLAIN)),
        argumentSet(
            "the shell of an inline script", scripted(MODE, "[«¦ba»sh, -c, 'cat <<< a']", PLAIN)),
        argumentSet("a script's name", scripted(MODE, "[/opt/db/st«ra¦ar»t.sh]", PLAIN)),
        argumentSet("a script's folder", scripted(MODE, "[«/scripts¦/opt/db»/start.sh]", PLAIN)),
        argumentSet(
            "a ConfigMap's name",
            scripted(MODE, "[db]", PLAIN).replace("template: scripts", "template: script«¦s»")),
        argumentSet(
            "a container's name",
            DEFINITION.replace("name: db\n", "name: engine\n")
                + "    roleProbe:\n      exec: {container: «engnie¦engine», command: [role]}\n"
                + "  roles: [{name: leader}]\n"),
        argumentSet("a patch release", withCluster("      serviceVersion: \"3.1.«2¦10»\"\n")),
        argumentSet(
            "a join that waits for itself",
            DEFINITION
                + "    memberJoin:\n"
                + "«      preCondition: ComponentReady\n"
                + "¦»      exec: {command: [join]}\n"
                + "    memberLeave:\n"
                + "      exec: {command: [go]}\n"));
  }

  @ParameterizedTest
  @MethodSource({"fields", "scriptsAndReferences"})
  void onlyUnsafeFixesMakeTheEditAndItCuresTheFinding(String fixture) {
    Run safe = repo.write(FILE, before(fixture)).lint("--fix");
    assertThat(repo.read(FILE)).isEqualTo(before(fixture));
    assertThat(safe.json().findValues("safe"))
        .as(safe.out())
        .isNotEmpty()
        .noneMatch(JsonNode::asBoolean);
    assertThat(repo.findings(UNSAFE)).isEmpty();
    assertThat(repo.read(FILE)).isEqualTo(after(fixture));
  }

  @ParameterizedTest
  @MethodSource({"fields", "scriptsAndReferences"})
  void aFileFromWindowsKeepsItsForm(String fixture) {
    String saved = "\uFEFF" + fixture.replace("\n", "\r\n");
    repo.write(FILE, before(saved).strip()).lint(UNSAFE);
    assertThat(repo.read(FILE)).isEqualTo(after(saved).strip());
  }

  static Stream<String> beyondAFix() {
    return Stream.of(
        DEFINITION + "  provider: {{ printf \"%s\" \"\" }}\n",
        DEFINITION + "  vars:\n  {{- if true }}\n  {{- else }}\n  - {name: A}\n  {{- end }}\n",
        DEFINITION
            + "  systemAccounts: [{name: a, passwordGenerationPolicy: {}, passwordConfig: {}}]\n",
        DEFINITION + "  replicasLimit:\n    provider: us\n    minReplicas: 1\n    maxReplicas: 3\n",
        DEFINITION + "  labels: {a: " + "b".repeat(5000) + ", c: null}\n",
        scripted(
            "      {{- if false }}\n" + MODE + "      {{- end }}\n", "[/opt/db/start.sh]", PLAIN),
        withCluster("      serviceVersion: 3.0.2\n"),
        scripted(MODE, "[/opt/db/start2.sh]", PLAIN),
        scripted(MODE, "[/opt/db/stars.sh]", PLAIN + "\n  stark.sh: exit"),
        SCRIPTED.formatted(MODE, "db:1-alpine", "[sh, /opt/db/common.sh]", PLAIN));
  }

  @ParameterizedTest
  @MethodSource("beyondAFix")
  void whatHasNoOneCureIsLeftAndNoFixIsPromised(String text) {
    Run run = repo.write(FILE, text).lint(UNSAFE);
    assertThat(repo.findings(run)).isNotEmpty();
    assertThat(run.json().findValues("fix")).isEmpty();
    assertThat(repo.read(FILE)).isEqualTo(text);
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "false", "x"})
  void aFieldThatIsLeftOutWhenNullStillRendersEveryOtherValue(String value) {
    repo.write(FILE, DEFINITION + "  provider: {{ .Values.by }}\n").lint(UNSAFE);
    repo.write("r.yaml", "rules: [{id: seen, require: '!has(object.spec.provider)', message: m}]");
    assertThat(repo.findings("--custom-rules", repo.path("r.yaml"))).isEmpty();
    assertThat(repo.findings("--custom-rules", repo.path("r.yaml"), "--set=by=" + value))
        .anyMatch(finding -> finding.startsWith("error seen"));
  }

  @Test
  void aNewNameOnAChosenTargetIsSafe() {
    String fixture =
        DEFINITION
            + "  systemAccounts: [{name: a, «passwordGenerationPolicy¦passwordConfig»: {}}]\n";
    assertThat(repo.write(FILE, before(fixture)).findings("--fix", "--kubeblocks=1.2")).isEmpty();
    assertThat(repo.read(FILE)).isEqualTo(after(fixture));
  }

  @Test
  void aFrozenPeerFileIsGivenBackToKubeBlocks() {
    repo.run(Map.of(), "cp", "-R", Run.inRepository("examples/deadlocked").toString(), "zk");
    String file = "zk/templates/cmpd.yaml";
    String original = repo.read(file);
    assertThat(repo.findings(UNSAFE)).isEmpty();
    assertThat(repo.read(file)).isEqualTo(original.replace("      externalManaged: true\n", ""));
  }

  @Test
  void aChangedSpecGetsANewChartVersion() {
    repo.commit().edit(FILE, "db:1", "db:2");
    assertThat(repo.findings("--since=HEAD", "--fix", "--unsafe-fixes")).isEmpty();
    assertThat(repo.read("addons/db/Chart.yaml")).endsWith("version: 1.2.1\n");
    assertThat(repo.read(FILE)).isEqualTo(DEFINITION.replace("db:1", "db:2"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"«¦  annotations:\n%s»", "  annotations:\n«¦%s»    team: db\n"})
  void aChangedSpecUnderAFixedNameGetsTheAnnotation(String annotations) {
    String fixture =
        DEFINITION.replace(
            "-{{ .Chart.Version }}\n",
            "\n"
                + annotations.formatted("    apps.kubeblocks.io/skip-immutable-check: \"true\"\n"));
    repo.write(FILE, before(fixture)).commit().edit(FILE, "db:1", "db:2");
    assertThat(repo.findings("--since=HEAD", "--fix", "--unsafe-fixes")).isEmpty();
    assertThat(repo.read(FILE)).isEqualTo(after(fixture).replace("db:1", "db:2"));
  }

  @Test
  void diffShowsUnsafeFixesOnlyWhenAskedAndGitAppliesThem() {
    repo.write(FILE, DEFINITION + "  provider:\n");
    assertThat(repo.lint("--diff").out()).isEmpty();
    repo.write("fix.patch", repo.lint("--diff", "--unsafe-fixes").out()).git("apply", "fix.patch");
    assertThat(repo.read(FILE)).isEqualTo(DEFINITION);
    assertThat(repo.lint("--unsafe-fixes").err()).contains("needs --fix or --diff");
  }

  @Test
  void theReportsNameEachFixAndItsSafety() {
    repo.write(FILE, DEFINITION.replace("Immediately", "immediately") + "  provider:\n");
    assertThat(Run.of("lint", "--no-cache", repo.path(".")).out())
        .contains(
            "= fix: Change `immediately` to `Immediately`",
            "= unsafe fix: Leave `provider` out",
            "--fix mends 1 finding. --fix --unsafe-fixes mends 2 findings.");
    assertThat(
            Run.of(
                    "lint",
                    "--no-cache",
                    "--format=github",
                    "--summary",
                    repo.path("s.md"),
                    repo.path("."))
                .out())
        .contains("Fix: Change", "Unsafe fix: Leave");
    assertThat(repo.lint().json().findValues("safe"))
        .map(JsonNode::asBoolean)
        .containsExactly(true, false);
  }

  @Test
  void aManifestInUtf16IsLeftWholeAndNamed() throws IOException {
    byte[] content = (CLUSTER + "      serviceVersion:\n").getBytes(StandardCharsets.UTF_16);
    Path file = Files.write(repo.root().resolve("one.yaml"), content);
    assertThat(repo.lint(UNSAFE).out()).contains("one.yaml, since it is not in UTF-8");
    assertThat(file).hasBinaryContent(content);
  }
}

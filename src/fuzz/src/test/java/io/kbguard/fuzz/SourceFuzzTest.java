package io.kbguard.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.kbguard.linter.Fixer;
import io.kbguard.linter.InputException;
import io.kbguard.linter.LintOptions;
import io.kbguard.linter.LintRequest;
import io.kbguard.linter.Linter;
import io.kbguard.linter.ProgressListener;
import io.kbguard.linter.config.Project;
import io.kbguard.linter.helm.EmbeddedHelm;
import io.kbguard.linter.helm.HelmValues;
import io.kbguard.linter.source.Location;
import io.kbguard.linter.source.SourceFile;
import io.kbguard.linter.source.TemplateOrigin;
import io.kbguard.linter.source.Templates;
import io.kbguard.rules.schema.Schemas;
import io.kbguard.rules.tree.Documents;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import io.kbguard.rules.tree.SyntaxException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.provider.MethodSource;

/** From a finding back to its source: template lines, excerpts, waivers and fixes. */
class SourceFuzzTest {
  private static final Pattern ACTION = Pattern.compile("\\{\\{[^}\n]*+}}");
  static final LintOptions OPTIONS =
      new LintOptions(
          Schemas.shipped(),
          new EmbeddedHelm(),
          HelmValues.NONE,
          Optional.empty(),
          List.of(),
          rule -> true,
          Optional.empty(),
          LocalDate.EPOCH);
  private static final String MANIFEST =
      """
      apiVersion: apps.kubeblocks.io/v1
      kind: ComponentDefinition
      metadata:
        name: db
        annotations:
          kbguard.io/waive: missing-port until 2020-01-01 -- an old reason
      spec:
        serviceVersion: 8.0
        minreadySeconds: "5"
        provider: a
        provider: a
        # kbguard:waive unknown-field until 2030-01-01 -- it is ours
        ours: [1, {b: c}]
        lifecycleActions:
          postProvision:
            preCondition: 'runtimeReady' # a remark
            timeoutSeconds: 300 # kbguard:waive action-timeout -- it is long
            exec:
              command:
                - sh
                - -c
                - |
                  set -e
                  init_db "$KB_POD_NAME" || true
        runtime:
          containers:
            - {name: db, image: "db:1", env: [{name: A, value: 1}]}
      """;
  private static final String TEMPLATE =
      """
      {{- define "probe" -}}
      roleProbe:
        preCondition: {{ .Values.when }}
      {{- end }}
      {{- range list 1 2 }}
      ---
      """
          + MANIFEST
              .replace("name: db\n", "name: db-{{ . }}\n")
              .replace("set -e", "set -e; echo {{ $.Chart.Name }} has started")
              .replace("Actions:\n", "Actions:\n    {{- include \"probe\" $ | nindent 4 }}\n")
          + """
                {{- with $.Values.more }}
                {{- toYaml . | nindent 6 }}
                {{- end }} {{/* kbguard:waive schema -- no reason */}}
          {{- end }}
          """;
  private static final String VALUES = "when: soon\nmore:\n  - name: agent\n    ports: 7\n";

  @TempDir static Path folder;

  static Stream<byte[]> manifests() {
    return Stream.of(MANIFEST, "\uFEFF" + MANIFEST.replace("\n", "\r\n"))
        .map(text -> text.getBytes(UTF_8));
  }

  static Stream<byte[]> templates() {
    return Stream.of(TEMPLATE, MANIFEST).map(text -> text.getBytes(UTF_8));
  }

  /** Without Helm, for speed: the rendered text is the template without its actions. */
  @MethodSource("templates")
  @FuzzTest
  void everyPlaceLeadsToALine(byte[] bytes) {
    SourceFile template = new SourceFile("a/templates/a.yaml", new String(bytes, UTF_8));
    SourceFile rendered = new SourceFile("out", ACTION.matcher(template.text()).replaceAll(""));
    Templates templates =
        new Templates(
            Map.of("templates/a.yaml", template, "values.yaml", new SourceFile("v", VALUES)),
            List.of());
    Optional<TemplateOrigin> previous = Optional.empty();
    for (Node document : documents(rendered.text())) {
      TemplateOrigin origin =
          new TemplateOrigin(templates, "templates/a.yaml", rendered, document, previous);
      for (Place place : places(document)) {
        Location at = origin.locate(place);
        assertThat(at.line()).isBetween(1, at.file().lines().size() + 1);
        assertThat(at.column()).isBetween(1, at.file().line(at.line()).length() + 1);
      }
      previous = Optional.of(origin);
    }
  }

  private static List<Node> documents(String text) {
    try {
      return Documents.read(text);
    } catch (SyntaxException e) {
      return List.of();
    }
  }

  private static List<Place> places(Node document) {
    List<Place> places = new ArrayList<>();
    document.walk(
        node -> {
          int length = node.text().length();
          places.addAll(List.of(Place.of(node), Place.key(node), Place.of(node.get("absent"))));
          places.add(Place.inText(node, length / 2, length));
        });
    return places.subList(0, Math.min(places.size(), 400));
  }

  @MethodSource("manifests")
  @FuzzTest
  void fixingAManifestEndsAndLeavesNothingToFix(byte[] manifest) throws Exception {
    assertFixedForGood(Files.write(folder.resolve("a.yaml"), manifest));
  }

  @MethodSource("templates")
  @FuzzTest
  void fixingAChartEndsAndLeavesNothingToFix(byte[] template) throws Exception {
    Path chart = folder.resolve("a");
    Files.write(Files.createDirectories(chart.resolve("templates")).resolve("a.yaml"), template);
    Files.writeString(chart.resolve("Chart.yaml"), "{apiVersion: v2, name: a, version: 1.0.0}");
    Files.writeString(chart.resolve("values.yaml"), VALUES);
    assertFixedForGood(chart);
  }

  private static void assertFixedForGood(Path input) throws InputException, IOException {
    Linter linter =
        new Linter(
            OPTIONS,
            Project.around(input, Optional.of(folder.toRealPath()), Optional.empty()),
            new LintRequest(
                List.of(input.toString()),
                List.of(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty()),
            ProgressListener.NONE);
    try {
      Fixer.FixResult repair = new Fixer(linter, true).fix(true);
      Reports.assertSound(repair.report());
      if (!repair.diff().isEmpty()) {
        assertThat(new Fixer(linter, true).fix(false).diff()).isEmpty();
      }
    } catch (InputException e) {
      assertThat(e).hasMessageStartingWith("nothing was fixed");
    }
  }
}

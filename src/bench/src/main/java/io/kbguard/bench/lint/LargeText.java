package io.kbguard.bench.lint;

import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The ways in which one input of {@code lint} can be large. */
enum LargeText {
  LONG_SCRIPT(
      "commands in a script",
      14_000,
      n -> manifest(script(repeat(n, "v#=\"$HOME/a/rather/long/path/to/a/file/number/#\"\n")))),
  SCRIPT_LINE(
      "words in a script's line", 100_000, n -> manifest(script("run" + repeat(n, " word#")))),
  SCRIPT_FINDINGS(
      "reads of missing variables in a script",
      10_000,
      n -> manifest(script(repeat(n, "run \"$KB_POD_#_NAME\"\n")))),
  CHART_SCRIPT_FINDINGS(
      "reads of missing variables in a chart's script",
      10_000,
      n ->
          chart(
              script("{{- .Files.Get \"a.sh\" | nindent 4 }}"),
              repeat(n, "run \"$KB_POD_#_NAME\"\n"))),
  LONG_LINE(
      "characters in a line",
      60_000_000,
      n -> manifest(configMap("s", "  a: " + "x".repeat(n) + "\n"))),
  KEYS("keys in a mapping", 490_000, n -> manifest(configMap("s", repeat(n, "  key#: a\n")))),
  ALIASES(
      "aliases",
      160_000,
      n -> manifest(configMap("s", "  a: &a [b, c]\n  d:\n" + "  - *a\n".repeat(n)))),
  NESTING(
      "levels in each of 1,000 lists",
      190,
      n ->
          manifest(
              configMap("s", repeat(1_000, "  key#: " + "[".repeat(n) + "]".repeat(n) + "\n")))),
  FINDINGS(
      "findings in a manifest", 20_000, n -> manifest(definition("a", repeat(n, "  key#: a\n")))),
  CHART_FINDINGS(
      "findings in a template",
      10_000,
      n -> chart(definition("a", "  vars:\n" + repeat(n, "    - name: V#\n      vaule: a\n")), "")),
  BASELINE(
      "findings in a baseline", 20_000, n -> manifest(definition("a", repeat(n, "  key#: a\n")))),
  FINDINGS_IN_A_LINE(
      "findings in one line",
      4_000,
      n -> manifest(definition("a", "  tls: {" + repeat(n, "key#: a, ") + "}\n"))),
  MISSING_NAMES("missing ports among as many others", 4_000, n -> manifest(ports(n))),
  WAIVERS(
      "waivers",
      20_000,
      n ->
          manifest(
              definition("a", repeat(n, "  # kbguard:waive unknown-field -- meant\n  key#: a\n")))),
  VARIABLES(
      "variables in a definition",
      50_000,
      n -> manifest(definition("a", "  vars:\n" + repeat(n, "    - {name: V#, value: a}\n")))),
  OBJECTS("definitions in a manifest", 5_000, n -> manifest(repeat(n, versioned()))),
  CHART_OBJECTS(
      "documents in a template",
      3_000,
      n -> chart(repeat(n, definition("a#-1", "  key: a\n")), "")),
  CUE("fields in a CUE schema", 50_000, n -> manifest(parameters(n)));

  private final String unit;
  private final int count;

  @SuppressWarnings("ImmutableEnumChecker") // Each function is pure.
  private final IntFunction<Map<String, String>> files;

  LargeText(String unit, int count, IntFunction<Map<String, String>> files) {
    this.unit = unit;
    this.count = count;
    this.files = files;
  }

  String title() {
    return String.format(Locale.ROOT, "%,d %s", count, unit);
  }

  /** Writes the input, and returns its folder. {@code share} is 1 for its full size. */
  Path write(double share) {
    Path folder = Scratch.folder("text");
    files
        .apply(Math.max(1, (int) (count * share)))
        .forEach((name, text) -> Scratch.write(folder.resolve(name), text));
    if (this == BASELINE) {
      Scratch.write(folder.resolve(".kbguard.yaml"), "version: 1\n");
      Program.of(Tools.KBGUARD, "lint", "--no-cache", "--write-baseline").in(folder).run().orFail();
    }
    return folder;
  }

  /** Numbers the copies at each {@code #} that starts no comment. */
  private static String repeat(int times, String text) {
    String[] parts = text.split("(?<! )#", -1);
    return IntStream.range(0, times)
        .mapToObj(number -> String.join(Integer.toString(number), parts))
        .collect(Collectors.joining());
  }

  private static Map<String, String> manifest(String text) {
    return Map.of("addon.yaml", text, "other.yaml", definition("other", ""));
  }

  private static Map<String, String> chart(String template, String script) {
    return Map.of(
        "Chart.yaml", "{apiVersion: v2, name: large, version: 1.0.0}",
        "templates/addon.yaml", template,
        "a.sh", script);
  }

  private static String definition(String name, String fields) {
    return """
    ---
    apiVersion: apps.kubeblocks.io/v1
    kind: ComponentDefinition
    metadata:
      name: %s
    spec:
      runtime:
        containers:
          - name: db
            image: db
    """
            .formatted(name)
        + fields;
  }

  private static String configMap(String name, String data) {
    return "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + "}\ndata:\n" + data;
  }

  private static String script(String text) {
    return definition(
            "a",
            """
                    command: [bash, /s/a.sh]
                    volumeMounts: [{name: s, mountPath: /s}]
              scripts: [{name: s, template: s, volumeName: s, defaultMode: 0555}]
            """)
        + configMap("s", "  a.sh: |\n" + text.indent(4));
  }

  private static String versioned() {
    return definition("a#-1", "")
        + """
        ---
        apiVersion: apps.kubeblocks.io/v1
        kind: ComponentVersion
        metadata: {name: a#}
        spec:
          compatibilityRules: [{compDefs: [^a#-], releases: [r]}]
          releases: [{name: r, serviceVersion: 1.0.0, images: {db: db}}]
        """;
  }

  private static String ports(int count) {
    return definition(
        "a",
        "        ports:\n"
            + repeat(count, "          - {name: port#, containerPort: 80}\n")
            + "  services:\n    - name: s\n      spec:\n        ports:\n"
            + repeat(count, "          - {port: 1#, targetPort: other#}\n"));
  }

  private static String parameters(int count) {
    return definition(
            "a", "  configs: [{name: c, template: c, volumeName: c, externalManaged: true}]\n")
        + configMap("c", "  a.conf: |\n" + repeat(count, "    key#=1\n"))
        + """
        ---
        apiVersion: parameters.kubeblocks.io/v1alpha1
        kind: ParamConfigRenderer
        metadata: {name: a}
        spec:
          componentDef: a
          parametersDefs: [a]
          configs: [{name: a.conf, templateName: c, fileFormatConfig: {format: properties}}]
        ---
        apiVersion: parameters.kubeblocks.io/v1alpha1
        kind: ParametersDefinition
        metadata: {name: a}
        spec:
          fileName: a.conf
          dynamicParameters:
        """
        + repeat(count, "    - key#\n")
        + "  parametersSchema:\n    topLevelKey: A\n    cue: |\n      #A: {\n"
        + repeat(count, "        key#?: int & >=0 & <=9 | *1\n")
        + "      }\n";
  }
}

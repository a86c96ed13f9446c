package io.kbguard.linter;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.linter.helm.Helm;
import io.kbguard.linter.helm.HelmValues;
import io.kbguard.linter.report.JsonReport;
import io.kbguard.linter.report.LintReport;
import io.kbguard.linter.report.TextReport;
import io.kbguard.rules.cel.CustomRule;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.schema.Schemas;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each run with the cache is held against one without. */
class CacheTest {
  private static final String VERSIONS =
      """
      apiVersion: apps.kubeblocks.io/v1
      kind: ComponentVersion
      metadata: {name: db}
      spec:
        compatibilityRules: [{compDefs: [^db], releases: [one]}]
        releases: [{name: one, serviceVersion: 1.0.0, images: {db: 'db:1'}}]
      """;

  @TempDir Path folder;
  private final AtomicInteger renderings = new AtomicInteger();
  private Workspace workspace;
  private Path cache;
  private HelmValues values = HelmValues.NONE;
  private Optional<Target> target = Optional.empty();
  private List<CustomRule> rules = List.of();
  private LocalDate today = LocalDate.of(2030, 1, 1);

  @BeforeEach
  void writeAChartWithAnError() {
    cache = folder.resolve("cache");
    workspace =
        new Workspace(folder.resolve("repo"))
            .file(".git/HEAD", "")
            .addon("db", "{{ .Values.when | default \"Soon\" }}");
  }

  @Test
  void anUnchangedChartIsNotRenderedAgain() throws Exception {
    String first = check();
    renderings.set(0);

    assertThat(check()).isEqualTo(first).contains("`Soon`");
    assertThat(renderings).hasValue(0);
  }

  @Test
  void aClustersFindingsFollowTheAddonThatItUses() throws Exception {
    workspace
        .chart("sample")
        .file(
            "sample/templates/cluster.yaml",
            """
            apiVersion: apps.kubeblocks.io/v1
            kind: Cluster
            metadata: {name: sample}
            spec:
              terminationPolicy: Delete
              componentSpecs: [{name: db, componentDef: db, serviceVersion: 1.0.0}]
            """);
    assertThat(check()).contains("cluster-mismatch");

    workspace.file("db/templates/cmpv.yaml", VERSIONS);

    assertThat(check()).doesNotContain("cluster-mismatch");
  }

  @Test
  void allThatAResultDependsOnIsPartOfItsKey() throws Exception {
    List<String> reports = new ArrayList<>(List.of(check()));
    values = new HelmValues(List.of(), List.of("when=Later"));
    reports.add(check());
    workspace.file("db/templates/cmpv.yaml", VERSIONS.replace("db: 'db:1'", "bd: 'db:1'"));
    reports.add(check());
    for (String message : List.of("one", "other")) {
      rules =
          CustomRule.parse(
              "rules: [{id: no-way, require: 'false', message: %s}]".formatted(message), List.of());
      reports.add(check());
    }
    workspace.file(
        "db/templates/cmpd.yaml",
        Workspace.definition("db", "Immediately")
            + "  systemAccounts: [{name: a, passwordGenerationPolicy: {length: 8}}]\n");
    reports.add(check());
    target = Optional.of(Target.parse("v1.2.0"));
    reports.add(check());

    assertThat(reports).doesNotHaveDuplicates();
    assertThat(kept()).hasSize(1);
  }

  @Test
  void aNewNeighbourChangesTheResultOfAnUnchangedChart() throws Exception {
    workspace.file("db/templates/cmpv.yaml", VERSIONS);
    assertThat(check()).doesNotContain("overbroad-pattern");

    workspace
        .chart("proxy")
        .file("proxy/templates/cmpd.yaml", Workspace.definition("db-proxy", "Immediately"));
    assertThat(check()).contains("also matches `db-proxy`");

    workspace.file("proxy/templates/cmpd.yaml", Workspace.definition("proxy", "Immediately"));
    assertThat(check()).doesNotContain("overbroad-pattern");
  }

  @Test
  void aWaiverExpiresThoughTheChartIsUnchanged() throws Exception {
    workspace.addon(
        "db", "Soon # kbguard:waive precondition-invalid until 2030-06-01 -- on its way");
    assertThat(check()).doesNotContain("`Soon`");

    today = today.plusYears(1);
    assertThat(check()).contains("`Soon`", "expired");
  }

  @Test
  void aDamagedOrSwappedFileIsPassedOver() throws Exception {
    workspace
        .chart("sound")
        .file("sound/templates/cmpd.yaml", Workspace.definition("sound", "Immediately"));
    String first = check();
    Path file = kept().get(0);
    byte[] whole = Files.readAllBytes(file);
    byte[] flipped = whole.clone();
    flipped[whole.length / 2] ^= 1;

    for (byte[] damaged :
        List.of(
            new byte[0],
            Arrays.copyOf(whole, whole.length - 1),
            flipped,
            Files.readAllBytes(kept().get(1)))) {
      Files.write(file, damaged);
      assertThat(check()).isEqualTo(first);
      assertThat(file).hasBinaryContent(whole);
    }
  }

  @Test
  void aFolderThatStrangersCouldFillIsNotUsed() throws Exception {
    Path open = Files.createDirectories(cache.resolve("results"));
    Files.setPosixFilePermissions(open, PosixFilePermissions.fromString("rwxrwxrwx"));
    check();
    assertThat(open).isEmptyDirectory();

    cache = workspace.path(".cache");
    check();
    assertThat(cache).doesNotExist();
  }

  @Test
  void aChartIsRenderedOnceThoughItsNeighboursAreNotKnownYet() throws Exception {
    workspace.file("db/templates/cmpv.yaml", VERSIONS.replace("^db", "^proxy"));
    workspace
        .chart("proxy")
        .file("proxy/templates/cmpd.yaml", Workspace.definition("proxy", "Immediately"));
    check();
    assertThat(renderings).hasValue(2);

    workspace.file("db/values.yaml", "when: Later");

    assertThat(check()).contains("`Later`");
    assertThat(renderings).as("only the edited chart is rendered again").hasValue(3);
  }

  /** Returns the files of findings. */
  private List<Path> kept() throws IOException {
    try (Stream<Path> files = Files.list(cache.resolve("results"))) {
      return files.filter(file -> file.toString().contains("/chart-")).sorted().toList();
    }
  }

  private String check() throws InputException {
    Helm counting =
        (chart, given) -> {
          renderings.incrementAndGet();
          return Workspace.HELM.render(chart, given);
        };
    String cached = printed(workspace.lint(options(counting, Optional.of(cache)), ""));
    assertThat(cached)
        .isEqualTo(printed(workspace.lint(options(Workspace.HELM, Optional.empty()), "")));
    return cached;
  }

  private LintOptions options(Helm helm, Optional<Path> folder) {
    return new LintOptions(
        Schemas.shipped(), helm, values, target, rules, rule -> false, folder, today);
  }

  private static String printed(LintReport report) {
    assertThat(report.failures()).isEmpty();
    StringWriter text = new StringWriter();
    new TextReport(new PrintWriter(text), false).write(report);
    JsonReport.write(report, new PrintWriter(text));
    return text.toString();
  }
}

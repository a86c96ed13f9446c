package io.kbguard.linter.chart;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.linter.InputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** With {@link Parcel} and {@link RawOutput}, Helm says exactly what it says of a folder. */
class ShortCutsTest {
  private static final EmbeddedHelm HELM =
      new EmbeddedHelm(Optional.of(Path.of("target", "cache")));

  @TempDir Path folder;

  @BeforeEach
  void writeChart() throws IOException {
    write("Chart.yaml", "{apiVersion: v2, name: a, version: 1.0.0}");
    write("templates/m.yaml", "kind: ConfigMap");
  }

  private void write(String name, String text) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    Files.writeString(folder.resolve(name), text);
  }

  /** Returns whether both short cuts were taken. */
  private boolean assertSameAsHelm() throws Exception {
    Chart chart = ChartLoader.load(folder);
    try (ChartCopy copy = new ChartCopy(chart, Values.NONE)) {
      assertThat(outcome(() -> HELM.render(chart, Values.NONE)))
          .isEqualTo(outcome(() -> copy.renderWith(HELM, copy.asFolder())));
      Optional<Parcel> parcel = Parcel.of(copy.files());
      return parcel.isPresent() && HELM.renderUnsorted(copy, parcel.get()).isPresent();
    }
  }

  private static String outcome(Callable<String> rendering) throws Exception {
    try {
      return rendering.call();
    } catch (InputException e) {
      return "refused: " + e.getMessage();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "# only a remark",
        "\n\n---\n\nkind: B\n---\nkind: A\nn: 1\n--- # again\nkind: A\nn: 0\n---\n",
        "---\n---\n---\nkind: A\n---\n---\n",
        "kind: A\n---kind: B",
        "  kind: A\u00a0\u2003\n",
        "kind: A\ntext: |+\n  é 😀\n\n\n",
        "kind: &k A\nother: *k\nmetadata:\n  annotations: { }",
        "kind: A\nfrom: {{ .Template.Name }} {{ .Files | len }}"
      })
  void everydayOutputIsCutAndSortedHere(String template) throws Exception {
    write("templates/a.yaml", template);
    write("templates/NOTES.txt", "not: [yaml");
    write("charts/b/Chart.yaml", "{apiVersion: v2, name: other, version: 1.0.0}");
    write("charts/b/templates/b.yaml", "kind: A");

    assertThat(assertSameAsHelm()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "kind: [A",
        "just text",
        "- a list",
        "kind: A\n----\n",
        "kind: 7",
        "kind:\n  a: b",
        "Kind: Secret",
        "metadata: name",
        "metadata:\n  Name: [a]",
        "metadata:\n  annotations:\n    a: [b]",
        "metadata:\n  annotations:\n    {{ print \"helm.sh/\" \"hook\" }}: test",
        "a: .Inf",
        "~: a",
        "18446744073709551615: a",
        "a: {{ b64dec \"/w==\" }}",
        "a: b{{ b64dec \"AA==\" }}c",
        "a: b\n\0c",
        "a: b\n---\n# Source: a/templates/gone.yaml\nc: d",
        "a: b\n---\n# Source: a/templates/m.yaml\nc: d",
        "{{ fail \"set a password\" }}",
        "{{ unknown }}"
      })
  void anythingElseIsLeftToHelm(String template) throws Exception {
    write("templates/a.yaml", template);

    assertThat(assertSameAsHelm()).isFalse();
  }

  /** Helm gives the templates in any order, and in some of them nothing shows the cut. */
  @ParameterizedTest
  @ValueSource(strings = {"b64dec \"AA==\"", "printf \"%c\" 0", "\"\\x00\"", "\"\\000\""})
  void aNulAtTheStartOfALineIsNeverTakenForTheEnd(String nul) throws Exception {
    write("templates/a.yaml", "kind: A\n{{ " + nul + " }}\nb: c");

    for (int round = 0; round < 30; round++) {
      assertThat(assertSameAsHelm()).isFalse();
    }
  }

  @Test
  void kindsComeInHelmsOrder() throws Exception {
    String kinds =
        """
        APIService Aardvark ClusterRole ClusterRoleBinding ClusterRoleBindingList ClusterRoleList
        ComponentDefinition ConfigMap CronJob CustomResourceDefinition DaemonSet Deployment Endpoints
        HorizontalPodAutoscaler Ingress IngressClass Job LimitRange MutatingWebhookConfiguration
        Namespace NetworkPolicy PersistentVolume PersistentVolumeClaim Pod PodDisruptionBudget
        PodSecurityPolicy PriorityClass ReplicaSet ReplicationController ResourceQuota Role
        RoleBinding RoleBindingList RoleList RuntimeClass Secret SecretList Service ServiceAccount
        StatefulSet StorageClass ValidatingWebhookConfiguration
        """;
    write("templates/a.yaml", kinds.replaceAll("(\\w+)\\s", "---\nkind: $1\n"));

    assertThat(assertSameAsHelm()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "a.txt, true",
    "*.txt, true",
    "/a.txt, true",
    "/*.txt, true",
    "d/*, true",
    "d/*.txt, true",
    "e/, true",
    "a.txt/, true",
    "d/e, true",
    "'  a*t  ', true",
    "a.t*.txt, true",
    "m.yaml, true",
    "'# a.txt', true",
    "Chart.yaml, false",
    "!*.txt, false",
    "?.txt, false",
    "[ab].txt, false",
    "d/**, false",
    "*/*.txt, false"
  })
  void theSameFilesAreIgnored(String rule, boolean quick) throws Exception {
    for (String name : List.of("a.txt", "b.md", "d/a.txt", "d/e/a.txt", "e", "templates/.a")) {
      write(name, "not: [yaml");
    }
    write(".helmignore", "x\r\n" + rule + "\r\n");
    write("templates/a.yaml", "files: {{ range $name, $_ := .Files }} {{ $name }}{{ end }}");

    assertThat(assertSameAsHelm()).isEqualTo(quick);
  }

  @Test
  void onlyABinaryFileThatHelmIgnoresIsLeftOutOfTheChart() throws Exception {
    write(".helmignore", "tools");
    write("tools/a.jar", "\0");
    write("tools/a.sh", "true");
    write("b.jar", "\0");
    assertThat(ChartLoader.load(folder).files())
        .containsKeys("tools/a.sh", "b.jar")
        .doesNotContainKey("tools/a.jar");
  }

  @ParameterizedTest
  @CsvSource({"é, 49, true", "é, 50, false", "a\\b, 1, false", "..a, 1, false", "c:/a, 1, false"})
  void aNameThatAPackageCannotHoldGoesIntoAFolder(String part, int times, boolean quick)
      throws Exception {
    write("templates/a.yaml", "files: {{ keys (toJson .Files | fromJson) | first }}");
    Chart chart = ChartLoader.load(folder);
    chart.files().put(part.repeat(times), new byte[1]);

    assertThat(Parcel.of(chart.forHelm()).isPresent()).isEqualTo(quick);
    if (quick || times == 1) {
      assertThat(HELM.render(chart, Values.NONE)).contains("files: " + part.repeat(times));
    }
  }

  @Test
  void threadsGetTheirOwnAnswers() throws Exception {
    write("templates/a.yaml", "n: {{ .Values.n }}.");
    Chart chart = ChartLoader.load(folder);

    IntStream.range(0, 20)
        .parallel()
        .forEach(
            n -> {
              Values values = new Values(List.of(), List.of("n=" + n));
              try {
                assertThat(HELM.render(chart, values)).contains("n: " + n + ".");
              } catch (InputException e) {
                throw new AssertionError(e);
              }
            });
  }
}

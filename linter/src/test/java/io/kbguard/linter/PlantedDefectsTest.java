package io.kbguard.linter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.linter.report.LintReport;
import io.kbguard.rules.Checker;
import io.kbguard.rules.structure.ImmutableChange;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Plants each kind of defect in a sound chart, and lints the charts as the gate would. They are
 * new, except that the last commit has a sound version of those that change a definition.
 */
class PlantedDefectsTest {
  private static final Path PLANTED = Path.of("src", "test", "resources", "planted");
  private static final Pattern CHOICE = Pattern.compile("‹([^›]*)›");
  private static final long SEED = 6;
  private static final int SPELLINGS = 3;

  private record Edit(String file, String from, String to) {}

  private record Defect(String rule, List<Edit> edits) {}

  @TempDir Path folder;

  @Test
  void theChartIsSoundToBeginWith() throws IOException {
    Workspace workspace = new Workspace(folder);
    write(workspace, "sound", soundChart(), new Random(SEED));

    LintReport report = workspace.lint("sound");

    assertThat(workspace.failures(report)).isEmpty();
    assertThat(report.objects()).isEqualTo(9);
    assertThat(report.diagnostics()).isEmpty();
  }

  @Test
  void everyRuleHasADefect() throws IOException {
    assertThat(defects().stream().map(Defect::rule)).hasSameElementsAs(Checker.ruleIds());
  }

  @Test
  void theRightRuleFindsEachDefectOnItsLine() throws Exception {
    Random random = new Random(SEED);
    Workspace workspace = new Workspace(folder);
    Map<String, String> sound = soundChart();
    List<String> expected = new ArrayList<>();
    git("init");
    for (Defect defect : defects()) {
      int first = random.nextInt(60);
      for (int spelling = first; spelling < first + SPELLINGS; spelling++) {
        String name = "%s-%03d".formatted(defect.rule(), expected.size());
        if (defect.rule().equals(ImmutableChange.ID)) {
          write(workspace, name, sound, random);
          git("add", name);
        }
        write(workspace, name, plant(defect, sound, spelling), random);
        assertThat(workspace.marks()).as(name).hasSize(expected.size() + 1);
        String mark = workspace.marks().get(expected.size());
        expected.add(defect.rule() + " " + withoutColumn(mark));
      }
    }

    git("-c", "user.name=test", "-c", "user.email=t@example.invalid", "commit", "--message=sound");

    LintReport report = workspace.lintSince("HEAD");

    assertThat(workspace.failures(report)).isEmpty();
    List<String> found =
        report.diagnostics().stream()
            .filter(entry -> entry.chart().startsWith(entry.rule()))
            .map(entry -> entry.rule() + " " + withoutColumn(workspace.show(entry.location())))
            .distinct()
            .toList();
    assertThat(found).containsExactlyInAnyOrderElementsOf(expected);
  }

  private void git(String... arguments) throws IOException, InterruptedException {
    ProcessBuilder builder =
        new ProcessBuilder(Stream.concat(Stream.of("git"), Stream.of(arguments)).toList())
            .directory(folder.toFile())
            .redirectErrorStream(true);
    builder.environment().keySet().removeIf(name -> name.startsWith("GIT_"));
    builder.environment().put("GIT_CONFIG_GLOBAL", "/dev/null");
    Process git = builder.start();
    String output = new String(git.getInputStream().readAllBytes(), UTF_8);
    assertThat(git.waitFor()).as(output).isZero();
  }

  private static String withoutColumn(String place) {
    return place.substring(0, place.lastIndexOf(':'));
  }

  private static Map<String, String> plant(Defect defect, Map<String, String> sound, int spelling) {
    Map<String, String> files = new TreeMap<>(sound);
    for (Edit edit : defect.edits()) {
      String to =
          CHOICE
              .matcher(edit.to())
              .replaceAll(
                  choice -> {
                    String[] options = choice.group(1).split("¦");
                    return Matcher.quoteReplacement(options[spelling % options.length]);
                  });
      assertThat(files.get(edit.file())).as(defect.rule()).containsOnlyOnce(edit.from());
      files.put(edit.file(), files.get(edit.file()).replace(edit.from(), to));
    }
    return files;
  }

  /** Comments after the first line of each file move its lines by a random amount. */
  private static void write(
      Workspace workspace, String name, Map<String, String> files, Random random) {
    workspace.chart(name);
    files.forEach(
        (file, text) -> {
          String comments =
              file.matches(".*\\.(tpl|cue)") ? "" : "# a remark\n".repeat(random.nextInt(4));
          workspace.file(name + "/" + file, text.replaceFirst("\n", "\n" + comments));
        });
  }

  private static Map<String, String> soundChart() throws IOException {
    Path chart = PLANTED.resolve("chart");
    Map<String, String> files = new TreeMap<>();
    try (Stream<Path> paths = Files.walk(chart)) {
      for (Path file : paths.filter(Files::isRegularFile).toList()) {
        files.put(chart.relativize(file).toString(), Files.readString(file));
      }
    }
    return files;
  }

  private static List<Defect> defects() throws IOException {
    return Arrays.stream(Files.readString(PLANTED.resolve("defects.txt")).split("(?m)^=== "))
        .skip(1)
        .map(text -> List.of(text.split("\n@ ")))
        .map(
            parts ->
                new Defect(
                    parts.get(0), parts.stream().skip(1).map(PlantedDefectsTest::edit).toList()))
        .toList();
  }

  private static Edit edit(String text) {
    return new Edit(text.lines().findFirst().orElseThrow(), side(text, "-"), side(text, "+"));
  }

  private static String side(String edit, String sign) {
    return edit.lines()
        .filter(line -> line.startsWith(sign))
        .map(line -> line.substring(1))
        .collect(Collectors.joining("\n"));
  }
}

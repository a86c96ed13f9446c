package io.kbguard.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;
import static org.awaitility.Awaitility.await;

import io.kbguard.it.harness.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.json.JsonMapper;

/** The two ways in which a user gets the command: the archive, and a clone. */
class DistributionIT {
  private static final Path ROOT = Path.of(System.getProperty("kbguard.root"));
  private static final List<String> SHELL_TOOLS = List.of("dirname", "readlink", "locale");

  @TempDir static Path folder;
  private static Path command;
  private static Path chart;

  private record Result(int status, String out, String err) {}

  @BeforeAll
  static void unpackTheArchive() throws Exception {
    Path archive =
        ROOT.resolve(
            "src/dist/target/kbguard-" + System.getProperty("kbguard.version") + ".tar.gz");
    Path home = Files.createDirectory(folder.resolve("my tools"));
    succeed("tar", "-xzf", archive.toString(), "-C", home.toString());
    Path bin = Files.createDirectory(folder.resolve("bin"));
    command = Files.createSymbolicLink(bin.resolve("kbguard"), home.resolve("kbguard/bin/kbguard"));
    Files.createSymbolicLink(bin.resolve("java"), Tools.ofJdk("java"));
    for (String tool : SHELL_TOOLS) {
      Files.createSymbolicLink(
          bin.resolve(tool), Path.of(succeed("sh", "-c", "command -v " + tool).strip()));
    }
    chart = folder.resolve("deadlocked");
    succeed("cp", "-R", ROOT.resolve("examples/deadlocked").toString(), chart.toString());
  }

  /** JUnit warns of each link that leads out of a folder that it deletes. */
  @AfterAll
  static void removeTheLinks() throws Exception {
    succeed("rm", "-r", folder.resolve("bin").toString());
  }

  @Test
  void theArchiveLintsWithJavaAloneAndLoadsNoSpringAndNoEnginesClient() throws Exception {
    Path log = folder.resolve("classes.log");
    ProcessBuilder lint = bare(command.toString(), "lint", "--format=json", "deadlocked");
    lint.environment().put("KBGUARD_JAVA_OPTS", "-Xlog:class+load:file=" + log);

    Result result = run(lint);

    assertFindsTheDeadlock(result);
    assertThat(result.err()).isEmpty();
    assertThat(Files.readAllLines(log))
        .anyMatch(line -> line.contains("io.kbguard.linter.Linter"))
        .anyMatch(line -> line.contains("io.kbguard.engines.zookeeper"))
        .noneMatch(
            Pattern.compile("org.springframework|org.apache.(zookeeper|curator)|io.grpc|io.netty")
                .asPredicate());
  }

  @Test
  void aCollectorThatTheUserHasChosenIsUsed() throws Exception {
    ProcessBuilder lint = bare(command.toString(), "lint", "--format=json", "deadlocked");
    lint.environment().put("JAVA_TOOL_OPTIONS", "-XX:+UseG1GC");
    assertFindsTheDeadlock(run(lint));
  }

  @Test
  void theFirstRunLeavesAnArchiveOfClassesAndADamagedOneDoesNoHarm() throws Exception {
    Path log = folder.resolve("archived.log");
    Path lib = command.toRealPath().getParent().resolveSibling("lib");
    ProcessBuilder lint = bare(command.toString(), "lint", "--format=json", "deadlocked");
    lint.environment().merge("PATH", System.getenv("PATH"), (own, rest) -> own + ":" + rest);
    assertFindsTheDeadlock(run(lint));
    await().atMost(Duration.ofMinutes(3)).until(() -> classArchiveIn(lib).isPresent());

    lint.environment().put("KBGUARD_JAVA_OPTS", "-Xlog:class+load:file=" + log.getFileName());
    assertFindsTheDeadlock(run(lint));
    assertThat(log).content().contains("io.kbguard.linter.Linter source: shared objects file");

    Path archive = classArchiveIn(lib).orElseThrow();
    Files.delete(archive);
    Files.writeString(archive, "damaged");
    Result result = run(lint);
    assertFindsTheDeadlock(result);
    assertThat(result.err()).isEmpty();
  }

  private static Optional<Path> classArchiveIn(Path lib) throws IOException {
    try (Stream<Path> folders = Files.list(lib)) {
      return folders.map(each -> each.resolve("lint.jsa")).filter(Files::exists).findAny();
    }
  }

  @Test
  void aPathThatIsNotAsciiWorksInTheCLocale() throws Exception {
    // The shell spells the name, so that the test does not depend on its own locale.
    String script =
        "name=$(printf 'caf\\303\\251 db'); %s -s deadlocked \"$name\"; kbguard lint \"$name\"";
    String ln = succeed("sh", "-c", "command -v ln").strip();
    Result result = run(bare("/bin/sh", "-c", script.formatted(ln)));
    assertThat(result.out()).contains("--> café db/templates/cmpd.yaml").doesNotContain("\033");
    assertThat(result.status()).isEqualTo(1);
  }

  @Test
  void aDamagedCacheIsRepairedAndAnUnusableOneIsPassedOver() throws Exception {
    ProcessBuilder lint = bare(command.toString(), "lint", "--format=json", "deadlocked");
    lint.environment().put("XDG_CACHE_HOME", folder.resolve("cache").toString());
    run(lint);
    List<Path> results;
    try (Stream<Path> files = Files.list(folder.resolve("cache/kbguard/results"))) {
      results = files.toList();
    }
    Path file = results.get(0);
    String whole = Files.readString(file);
    for (Path each : results) {
      Files.writeString(each, "damaged");
    }

    assertFindsTheDeadlock(run(lint));
    assertThat(file).hasContent(whole);

    lint.environment().put("XDG_CACHE_HOME", file.toString());
    assertFindsTheDeadlock(run(lint));
  }

  @Test
  void aSignalEndsARunThatHasRenderedAChart() throws Exception {
    String loop = "{{ range until 99999 }}{{ range until 99999 }}{{ end }}{{ end }}";
    Path temporary = Files.createDirectory(folder.resolve("scratch"));
    Path endless = Files.createDirectories(folder.resolve("endless/templates"));
    Files.writeString(
        endless.resolveSibling("Chart.yaml"), "apiVersion: v2\nname: endless\nversion: 1.0.0\n");
    Files.writeString(endless.resolve("endless.yaml"), loop);
    ProcessBuilder lint = bare(command.toString(), "lint", "deadlocked", "endless");
    lint.environment().put("TMPDIR", temporary.toString());
    Process process = lint.start();
    try {
      await().atMost(Duration.ofMinutes(2)).ignoreExceptions().until(() -> holds(temporary, loop));
      process.destroy();
      assertThat(process.waitFor(1, TimeUnit.MINUTES)).isTrue();
      assertThat(process.exitValue()).isEqualTo(143);
      assertThat(temporary).isEmptyDirectory();
    } finally {
      process.destroyForcibly();
    }
  }

  @Test
  void kubectlRunsItAsAPlugin() throws Exception {
    ProcessBuilder kubectl =
        new ProcessBuilder(Tools.find("kubectl").toString(), "kbguard", "--version");
    kubectl.environment().put("PATH", command.toRealPath().getParent() + ":" + command.getParent());
    assertThat(run(kubectl).out()).startsWith("kbguard " + System.getProperty("kbguard.version"));
  }

  @Test
  void aCloneBuildsItselfAndPrintsNothingButJson() throws Exception {
    Path clone = folder.resolve("my clone");
    succeed("git", "clone", "--quiet", "file://" + ROOT, clone.toString());
    ProcessBuilder lint =
        new ProcessBuilder(
            clone.resolve("kbguard").toString(),
            "lint",
            "--no-cache",
            "--format=json",
            "deadlocked");

    Result first = run(lint);

    assertFindsTheDeadlock(first);
    assertThat(first.err()).contains("building");
    assertThat(run(lint).err()).doesNotContain("building");
    assertThat(succeed("git", "-C", clone.toString(), "status", "--porcelain")).isEmpty();
  }

  private static void assertFindsTheDeadlock(Result result) throws IOException {
    assertThat(result.status()).as(result.toString()).isEqualTo(1);
    // The mapper refuses anything before or after the one JSON value.
    assertThat(JsonMapper.shared().readTree(result.out()).get("findings").values())
        .filteredOn(finding -> finding.get("rule").asString().equals("join-deadlock"))
        .map(finding -> finding.get("file").asString() + ":" + finding.get("line"))
        .containsExactly("deadlocked/templates/cmpd.yaml:" + lineOfThePreCondition());
  }

  private static int lineOfThePreCondition() throws IOException {
    List<String> lines = Files.readAllLines(chart.resolve("templates/cmpd.yaml"));
    return lines.stream().map(String::strip).toList().indexOf("preCondition: RuntimeReady") + 1;
  }

  private static boolean holds(Path root, String text) throws IOException {
    try (Stream<Path> files = Files.walk(root)) {
      return files
          .filter(file -> file.endsWith("endless.yaml"))
          .anyMatch(file -> contentOf(file.toFile(), ISO_8859_1).contains(text));
    }
  }

  /** A machine with Java and a shell, with no Helm and no locale. */
  private static ProcessBuilder bare(String... words) {
    ProcessBuilder builder = new ProcessBuilder(words).directory(folder.toFile());
    builder.environment().clear();
    builder.environment().put("PATH", folder.resolve("bin").toString());
    builder.environment().put("HOME", folder.toString());
    return builder;
  }

  private static String succeed(String... words) throws Exception {
    Result result = run(new ProcessBuilder(words));
    assertThat(result.status()).as(result.err()).isZero();
    return result.out();
  }

  private static Result run(ProcessBuilder builder) throws Exception {
    Path out = Files.createTempFile(folder, "out", "");
    Path err = Files.createTempFile(folder, "err", "");
    Process process =
        builder
            .directory(folder.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile())
            .start();
    try {
      process.getOutputStream().close();
      assertThat(process.waitFor(10, TimeUnit.MINUTES)).as("%s ends", builder.command()).isTrue();
      return new Result(process.exitValue(), Files.readString(out), Files.readString(err));
    } finally {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
    }
  }
}

package io.kbguard.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A Git repository of small addon charts, in a test's own folder. */
record Repo(Path root) {
  static final String CONFIG = ".kbguard.yaml";
  static final String BASELINE = ".kbguard-baseline.json";

  /** Its only possible defects are the two preconditions, on lines 12 and 15. */
  static final String DEFINITION =
      """
      apiVersion: apps.kubeblocks.io/v1
      kind: ComponentDefinition
      metadata:
        name: {{ .Chart.Name }}-{{ .Chart.Version }}
      spec:
        runtime:
          containers:
            - name: db
              image: db:1
        lifecycleActions:
          postProvision:
            preCondition: Immediately
            exec: {command: ["true"]}
          preTerminate:
            preCondition: ClusterReady
            exec: {command: ["true"]}
      """;

  static Repo in(Path folder) {
    Repo repo = new Repo(folder.resolve("repo")).write("README.md", "");
    repo.git("init", "--quiet", "--initial-branch=main");
    return repo;
  }

  static String template(String chart) {
    return "addons/" + chart + "/templates/cmpd.yaml";
  }

  Repo chart(String name) {
    return write(
            "addons/" + name + "/Chart.yaml",
            "apiVersion: v2\nname: " + name + "\nversion: 1.0.0\n")
        .write(template(name), DEFINITION);
  }

  /** Writes a chart with one error, on line 12. */
  Repo brokenChart(String name) {
    return chart(name).edit(template(name), "Immediately", "Soon");
  }

  Repo version(String chart, String version) {
    String file = "addons/" + chart + "/Chart.yaml";
    return write(file, read(file).replaceFirst("version: .*", "version: " + version));
  }

  String path(String name) {
    return root.resolve(name).toString();
  }

  Repo write(String name, String text) {
    try {
      Files.createDirectories(root.resolve(name).getParent());
      Files.writeString(root.resolve(name), text);
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  String read(String name) {
    try {
      return Files.readString(root.resolve(name));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Repo edit(String name, String from, String to) {
    assertThat(read(name)).contains(from);
    return write(name, read(name).replace(from, to));
  }

  Repo commit() {
    git("add", "--all");
    git("commit", "--quiet", "--message=change");
    return this;
  }

  void git(String... arguments) {
    List<String> command =
        new ArrayList<>(
            List.of("git", "-c", "user.name=test", "-c", "user.email=t@example.invalid"));
    command.addAll(List.of(arguments));
    run(Map.of("GIT_CONFIG_GLOBAL", "/dev/null"), command.toArray(String[]::new));
  }

  /** Runs a program in the repository, and returns its output. It must succeed. */
  String run(Map<String, String> environment, String... command) {
    ProcessBuilder builder =
        new ProcessBuilder(command).directory(root.toFile()).redirectErrorStream(true);
    builder.environment().keySet().removeIf(name -> name.startsWith("GIT_"));
    builder.environment().putAll(environment);
    try {
      Process process = builder.start();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      assertThat(process.onExit().join().exitValue()).as(output).isZero();
      return output;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Checks the whole repository, and reports in JSON. */
  Run lint(String... flags) {
    return lintAt(".", flags);
  }

  Run lintAt(String folder, String... flags) {
    return Run.of(
        Stream.concat(
                Stream.of("lint", "--no-cache", "--format=json", path(folder)), Stream.of(flags))
            .toArray(String[]::new));
  }

  /** Returns each finding as {@code severity rule file:line}, and requires that nothing failed. */
  List<String> findings(Run run) {
    assertThat(run.json().path("failures")).as(run.err()).isEmpty();
    return run.json()
        .path("findings")
        .valueStream()
        .map(
            each ->
                "%s %s %s:%s"
                    .formatted(
                        each.path("severity").asString(),
                        each.path("rule").asString(),
                        root.relativize(Path.of(each.path("file").asString()).toAbsolutePath()),
                        each.path("line")))
        .toList();
  }

  List<String> findings(String... flags) {
    return findings(lint(flags));
  }

  /** Returns why a run could not check something. */
  String failure(String... flags) {
    Run run = lint(flags);
    assertThat(run.status()).as(run.out()).isEqualTo(2);
    return run.json().at("/failures/0/message").asString();
  }

  /** Returns how {@link #findings} shows a wrong precondition. */
  static String error(String chart, int line) {
    return "error precondition-invalid " + template(chart) + ":" + line;
  }
}

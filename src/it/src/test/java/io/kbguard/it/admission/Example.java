package io.kbguard.it.admission;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.Result;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * A private copy of an example chart, which a test may edit and install under a name of its own.
 */
final class Example {
  private final ApiServer api;
  private final String name;
  private final Path folder = Scratch.folder("chart");
  private String version = "1.0.0";

  /** {@code name} is that of the release, and starts the names of its objects. */
  Example(ApiServer api, String example, String name) {
    this.api = api;
    this.name = name;
    Path source = Tools.ROOT.resolve("examples").resolve(example);
    try (Stream<Path> files = Files.walk(source)) {
      files
          .filter(Files::isRegularFile)
          .forEach(
              file -> Scratch.write(folder.resolve(source.relativize(file)), Scratch.read(file)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    edit("values.yaml", "name: zookeeper", "name: " + name);
    version(version);
  }

  Example version(String next) {
    version = next;
    Path file = folder.resolve("Chart.yaml");
    Scratch.write(file, Scratch.read(file).replaceFirst("(?m)^version: .*", "version: " + next));
    return this;
  }

  Example edit(String file, String from, String to) {
    String text = Scratch.read(folder.resolve(file));
    assertThat(text).contains(from);
    Scratch.write(folder.resolve(file), text.replace(from, to));
    return this;
  }

  Example editDefinition(String from, String to) {
    return edit("templates/cmpd.yaml", from, to);
  }

  Example optedIn() {
    return edit("values.yaml", "inject: false", "inject: true");
  }

  Example without(String template) {
    assertThat(folder.resolve("templates").resolve(template).toFile().delete()).isTrue();
    return this;
  }

  /** Returns the definition as kubectl names it. */
  String definition() {
    return "componentdefinition/" + name + "-" + version;
  }

  boolean isStored() {
    return !api.kubectl("get", definition(), "--ignore-not-found").orFail().out().isEmpty();
  }

  Result install(String... flags) {
    return helm("install", Stream.of(flags));
  }

  Result upgrade(String... flags) {
    return helm("upgrade", Stream.of(flags));
  }

  /** Renders the given templates in that order, or all of them. */
  String render(String... templates) {
    return helm("template", Stream.of(templates).map(each -> "--show-only=templates/" + each))
        .orFail()
        .out();
  }

  private Result helm(String command, Stream<String> flags) {
    return api.helm(Stream.concat(Stream.of(command, name, folder), flags).toArray());
  }
}

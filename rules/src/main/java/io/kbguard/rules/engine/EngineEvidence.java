package io.kbguard.rules.engine;

import io.kbguard.rules.model.Container;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.pod.ContainerContext;
import io.kbguard.rules.shell.trace.Trace;
import io.kbguard.rules.tree.Node;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What shows which engine a container runs. Names of objects and containers are no part of it.
 *
 * @param images the last part of each image's repository, without its tag
 * @param files the addon's files that are mounted in the container
 */
public record EngineEvidence(
    Container container, List<String> images, Trace start, List<Node> files) {
  private static final Pattern NO_NAME = Pattern.compile("^[^@]*/|[:@].*");

  public static EngineEvidence of(Definition definition, Container container) {
    // A sidecar with a command of its own often borrows an engine's image for its tools.
    boolean borrows =
        definition.containers().indexOf(container) > 0 && container.node().get("command").isList();
    List<String> images =
        borrows
            ? List.of()
            : definition.imagesOf(container).stream()
                .map(EngineEvidence::lastPart)
                .distinct()
                .toList();
    List<Node> files = List.copyOf(ContainerContext.of(definition, container).files().values());
    return new EngineEvidence(container, images, Trace.ofStart(definition, container), files);
  }

  private static String lastPart(String image) {
    return NO_NAME.matcher(image).replaceAll("");
  }

  /** Whether a pattern matches the whole name of one of the images. */
  public boolean hasImage(Pattern name) {
    return images.stream().anyMatch(name.asMatchPredicate());
  }

  /** Whether a pattern is found in a command that the container's start may run. */
  public boolean runs(Pattern command) {
    return start.work().map(step -> String.join(" ", step.words())).anyMatch(command.asPredicate());
  }

  /**
   * Whether a pattern is found in the container's command line, or in a script that its start runs,
   * outside comments. That also finds a command that a script builds in a variable.
   */
  public boolean mentions(Pattern text) {
    Stream<String> own = Stream.of(String.join(" ", Node.texts(container.commandLine())));
    return runs(text)
        || Stream.concat(own, start.runs().stream().map(run -> run.holder().text()))
            .flatMap(String::lines)
            .filter(line -> !line.stripLeading().startsWith("#"))
            .anyMatch(text.asPredicate());
  }

  /** Whether the container leaves its command to its image. */
  public boolean hasNoCommand() {
    return container.node().get("command").items().isEmpty();
  }

  public boolean hasPort(int number) {
    return container
        .node()
        .each("ports")
        .anyMatch(port -> port.get("containerPort").text().equals(String.valueOf(number)));
  }

  /** Whether a pattern is found in one of the container's variables, written as NAME=value. */
  public boolean hasVariable(Pattern assignment) {
    return container
        .node()
        .each("env")
        .map(each -> each.get("name").text() + "=" + each.get("value").text())
        .anyMatch(assignment.asPredicate());
  }

  /** Returns the mounted files that are not scripts. */
  Stream<Node> configs() {
    return files.stream()
        .filter(file -> !file.key().endsWith(".sh") && !file.text().startsWith("#!"));
  }

  /** Whether a pattern is found in a mounted file that is not a script. */
  public boolean hasConfig(Pattern setting) {
    return configs().map(Node::text).anyMatch(setting.asPredicate());
  }
}

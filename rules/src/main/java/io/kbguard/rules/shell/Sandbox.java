package io.kbguard.rules.shell;

import io.kbguard.rules.model.Container;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.tree.Node;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The environment and the addon's files, as a process in one container finds them. */
public record Sandbox(Map<String, String> environment, Map<String, Node> files) {
  /** The value of every variable that holds the pod's own name or address. */
  public static final String OWN_POD = "${HOSTNAME}";

  private static final Pattern REFERENCE = Pattern.compile("\\$\\((\\w+)\\)");
  private static final Set<String> OWN_POD_FIELDS = Set.of("metadata.name", "status.podIP");

  public static Sandbox of(Definition definition, Container container) {
    return new Sandbox(
        environment(definition, container.node().each("env")),
        files(definition, container.mounts()));
  }

  /**
   * Actions share each other's {@code env}, and get the mounts of one container but not its env.
   */
  static Sandbox ofActions(Definition definition) {
    Map<String, String> environment =
        environment(
            definition, definition.actions().stream().flatMap(action -> action.exec().each("env")));
    environment.put("KB_AGENT_POD_NAME", OWN_POD);
    List<Node> mounts = definition.actionContainer().map(Container::mounts).orElse(List.of());
    return new Sandbox(environment, files(definition, mounts));
  }

  /** Fills in {@code $(NAME)}, as Kubernetes does in a command or an environment value. */
  String substitute(String text) {
    return substitute(text, environment);
  }

  private static String substitute(String text, Map<String, String> environment) {
    return REFERENCE
        .matcher(text)
        .replaceAll(
            match ->
                Matcher.quoteReplacement(environment.getOrDefault(match.group(1), match.group())));
  }

  private static Map<String, String> environment(Definition definition, Stream<Node> env) {
    Map<String, String> values = new HashMap<>();
    for (Node entry : Stream.concat(definition.spec().each("vars"), env).toList()) {
      String name = entry.get("name").text();
      if (OWN_POD_FIELDS.contains(entry.get("valueFrom", "fieldRef", "fieldPath").text())) {
        values.put(name, OWN_POD);
      } else if (entry.get("valueFrom").isPresent() || entry.get("expression").isPresent()) {
        values.put(name, "${" + name + "}");
      } else {
        values.put(name, Words.bounded(substitute(entry.get("value").text(), values)));
      }
    }
    return values;
  }

  private static Map<String, Node> files(Definition definition, List<Node> mounts) {
    Map<String, Node> files = new LinkedHashMap<>();
    for (Node mount : mounts) {
      String path = normalise(mount.get("mountPath").text());
      String subPath = mount.get("subPath").text();
      for (Node file : filesOfVolume(definition, mount.get("name").text())) {
        if (subPath.isEmpty()) {
          files.put(path + "/" + file.key(), file);
        } else if (subPath.equals(file.key())) {
          files.put(path, file);
        }
      }
    }
    return files;
  }

  private static List<Node> filesOfVolume(Definition definition, String volume) {
    Stream<Node> templated =
        definition.templates().stream()
            .filter(template -> template.volume().equals(volume))
            .flatMap(template -> template.files(definition.addon()).stream());
    Stream<Node> direct =
        definition
            .spec()
            .each("runtime", "volumes")
            .filter(each -> each.get("name").text().equals(volume))
            .flatMap(
                each ->
                    definition.addon().configMap("", each.get("configMap", "name").text()).stream())
            .flatMap(map -> map.node().get("data").fields().stream());
    return Stream.concat(templated, direct).toList();
  }

  /** Returns the text of the addon's file at an absolute path. */
  public Optional<Node> file(String path) {
    return path.startsWith("/")
        ? Optional.ofNullable(files.get(normalise(path)))
        : Optional.empty();
  }

  /** Removes dots and spare slashes from an absolute path. */
  public static String normalise(String path) {
    Deque<String> names = new ArrayDeque<>();
    for (String name : path.split("/")) {
      if (name.equals("..")) {
        names.pollLast();
      } else if (!name.isEmpty() && !name.equals(".")) {
        names.add(name);
      }
    }
    return "/" + String.join("/", names);
  }
}

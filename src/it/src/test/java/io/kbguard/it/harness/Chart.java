package io.kbguard.it.harness;

import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The objects of {@code charts/kbguard}, as the release kbguard in the namespace kbguard. */
public record Chart(List<JsonNode> objects) {
  public static final Path FOLDER = Tools.ROOT.resolve("charts/kbguard");
  public static final String NAME = "kbguard";

  /** Renders it with values in YAML, and further flags for Helm. */
  public static Chart render(String values, Object... flags) {
    return of(template(values, flags).orFail().out());
  }

  public static Result template(String values, Object... flags) {
    return Program.of(Tools.find("helm"), "template", NAME, FOLDER, "-n", NAME, "-f", "-")
        .with("--kube-version=1.34.0")
        .with(flags)
        .input(values)
        .run();
  }

  public static Chart of(String manifests) {
    KubernetesSerialization yaml = new KubernetesSerialization();
    return new Chart(
        Stream.of(manifests.split("(?m)^---$"))
            .filter(document -> document.contains("\nkind: "))
            .map(document -> yaml.unmarshal(document, JsonNode.class))
            .toList());
  }

  public List<JsonNode> all(String kindPattern) {
    return objects.stream()
        .filter(object -> object.get("kind").asString().matches(kindPattern))
        .toList();
  }

  /** Returns the template of the server's pods. */
  public JsonNode pod() {
    return all("Deployment").get(0).at("/spec/template");
  }

  /** Returns the server's arguments, with each of some flags in place of those of its name. */
  public List<String> arguments(String... flags) {
    Set<String> replaced = Stream.of(flags).map(Chart::nameOf).collect(Collectors.toSet());
    Stream<String> own =
        pod()
            .at("/spec/containers/0/args")
            .valueStream()
            .map(argument -> argument.asString().replace("$$", "$"))
            .filter(argument -> !replaced.contains(nameOf(argument)));
    return Stream.concat(own, Stream.of(flags)).toList();
  }

  private static String nameOf(String flag) {
    return flag.split("=", 2)[0];
  }

  /** Returns copies of the webhooks that call a path, whatever token follows it. */
  public List<ObjectNode> webhooks(String path) {
    return all(".*WebhookConfiguration").stream()
        .flatMap(configuration -> configuration.get("webhooks").valueStream())
        .filter(webhook -> webhook.at("/clientConfig/service/path").asString().startsWith(path))
        .map(webhook -> (ObjectNode) webhook.deepCopy())
        .toList();
  }

  /** Returns the objects of some kinds in a form that kubectl takes. */
  public String manifests(String kindPattern) {
    return all(kindPattern).stream().map(JsonNode::toString).collect(Collectors.joining("\n"));
  }
}

package io.kbguard.linter.chart;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.kbguard.linter.source.SourceFile;
import io.kbguard.rules.tree.Node;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * A chart, read into memory with its dependencies.
 *
 * @param folder the name of its folder
 * @param location the path that its files are shown under
 * @param requirements the dependencies that it declares
 * @param files its own files, by their path below its folder
 * @param dependencies by the name of their folder under {@code charts}
 */
public record Chart(
    String folder,
    String location,
    Node metadata,
    List<Node> requirements,
    Map<String, byte[]> files,
    Map<String, Chart> dependencies) {
  private static final Pattern DEFINITION_KIND =
      Pattern.compile("(?m)^\\s*kind:\\s*[\"']?(\\w*Definition|ComponentVersion)\\b");
  private static final Pattern CLUSTER_KIND = Pattern.compile("(?m)^\\s*kind:\\s*[\"']?Cluster\\b");
  private static final Pattern LOCAL_REFERENCE =
      Pattern.compile(
          "#.*|https?://json-schema\\.org/(draft-0[467]/|draft/20(19-09|20-12)/)?schema#?");

  public boolean isLibrary() {
    return metadata.get("type").text().equals("library");
  }

  /** Whether the chart creates Clusters and defines nothing, so that no rule applies to it. */
  public boolean onlyCreatesClusters() {
    return templates().noneMatch(text -> DEFINITION_KIND.matcher(text).find())
        && templates().anyMatch(text -> CLUSTER_KIND.matcher(text).find());
  }

  private Stream<String> templates() {
    return Stream.concat(
        files.entrySet().stream()
            .filter(file -> file.getKey().contains("templates/"))
            .map(file -> new String(file.getValue(), UTF_8)),
        dependencies.values().stream().flatMap(Chart::templates));
  }

  /** Whether another chart and its dependencies hold the same bytes under the same names. */
  public boolean hasSameFiles(Chart other) {
    return files.keySet().equals(other.files.keySet())
        && dependencies.keySet().equals(other.dependencies.keySet())
        && files.keySet().stream()
            .allMatch(path -> Arrays.equals(files.get(path), other.files.get(path)))
        && dependencies.entrySet().stream()
            .allMatch(
                each ->
                    each.getValue()
                        .hasSameFiles(requireNonNull(other.dependencies.get(each.getKey()))));
  }

  /** Returns its own text files, by their path below its folder. */
  public Map<String, SourceFile> ownSources() {
    Map<String, SourceFile> sources = new TreeMap<>();
    files.forEach(
        (path, bytes) -> {
          String text = new String(bytes, UTF_8);
          if (text.indexOf(0) < 0) {
            sources.put(
                path, new SourceFile(location.isEmpty() ? path : location + "/" + path, text));
          }
        });
    return sources;
  }

  /** Returns the text files, under the paths that Helm's {@code # Source:} comments use. */
  public Map<String, SourceFile> sources() {
    Map<String, SourceFile> sources = ownSources();
    for (Chart dependency : dependencies.values()) {
      Map<String, SourceFile> nested = dependency.sources();
      namesOf(dependency)
          .forEach(
              name ->
                  nested.forEach((path, file) -> sources.put("charts/" + name + "/" + path, file)));
    }
    return sources;
  }

  private Stream<String> namesOf(Chart dependency) {
    String name = dependency.metadata.get("name").text();
    return Stream.concat(
        Stream.of(name),
        requirements.stream()
            .filter(each -> each.get("name").text().equals(name) && each.get("alias").hasText())
            .map(each -> each.get("alias").text()));
  }

  /** Writes the chart into a folder, with its dependencies where Helm looks for them. */
  void writeTo(Path root) throws IOException {
    for (Map.Entry<String, byte[]> file : files.entrySet()) {
      if (file.getKey().equals("values.schema.json") && !isSelfContained(file.getValue())) {
        continue;
      }
      Path target = root.resolve(file.getKey());
      Files.createDirectories(requireNonNull(target.getParent()));
      Files.write(
          target,
          file.getKey().startsWith("templates/") ? withoutHooks(file.getValue()) : file.getValue());
    }
    for (Map.Entry<String, Chart> dependency : dependencies.entrySet()) {
      dependency.getValue().writeTo(root.resolve("charts").resolve(dependency.getKey()));
    }
  }

  /** Helm would follow a schema's references to any file or host. No template needs the schema. */
  private static boolean isSelfContained(byte[] schema) throws IOException {
    try {
      JsonNode json = JsonMapper.shared().readTree(schema);
      return Stream.of("$ref", "$dynamicRef", "$recursiveRef", "$schema")
          .allMatch(key -> isLocal(json, key));
    } catch (JacksonException e) {
      throw new IOException("values.schema.json is not JSON: " + e.getOriginalMessage(), e);
    }
  }

  private static boolean isLocal(JsonNode json, String key) {
    JsonNode value = json.path(key);
    return (!value.isString() || LOCAL_REFERENCE.matcher(value.asString()).matches())
        && json.valueStream().allMatch(child -> isLocal(child, key));
  }

  /** The embedded Helm leaves hooks out of its output, though an install creates them. */
  private static byte[] withoutHooks(byte[] template) {
    String text = new String(template, UTF_8);
    return text.contains("helm.sh/hook")
        ? text.replace("helm.sh/hook", "helm.sh/Hook").getBytes(UTF_8)
        : template;
  }
}

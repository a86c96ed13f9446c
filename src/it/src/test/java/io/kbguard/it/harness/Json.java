package io.kbguard.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Builds and reads the trees of Kubernetes objects. */
public final class Json {
  private Json() {}

  public static ObjectNode yaml(String format, Object... values) {
    return tree(new org.yaml.snakeyaml.Yaml().load(format.formatted(values)));
  }

  public static <T extends JsonNode> T tree(Object value) {
    return JsonMapper.shared().valueToTree(value);
  }

  public static String resource(Class<?> beside, String name) {
    try (InputStream in = beside.getResourceAsStream(name)) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static List<ObjectNode> documents(String text) {
    List<ObjectNode> documents = new ArrayList<>();
    new org.yaml.snakeyaml.Yaml().loadAll(text).forEach(document -> documents.add(tree(document)));
    return documents;
  }
}

package io.kbguard.rules.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.re2j.Pattern;
import com.networknt.schema.Error;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SchemaRegistryConfig;
import com.networknt.schema.SpecificationVersion;
import com.networknt.schema.regex.RegularExpression;
import io.kbguard.rules.tree.Documents;
import io.kbguard.rules.tree.JsonTrees;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.SyntaxException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** A kind of file of kbguard's own. Its JSON Schema, which editors use too, says what is valid. */
public enum FileFormat {
  SETTINGS("settings"),
  CUSTOM_RULES("custom-rules"),
  BASELINE("baseline");

  private final String resource;

  FileFormat(String name) {
    resource = "/schemas/" + name + ".schema.json";
  }

  /** Reads the one document of a file, and refuses it with its first mistake. */
  public Node read(String text) throws FormatException {
    Node root = onlyDocument(text);
    JsonNode json =
        root.isPresent() ? JsonTrees.toJson(root) : JsonNodeFactory.instance.objectNode();
    JsonNode schema = schema();
    List<Error> errors = registry().getSchema(schema).validate(json);
    if (!errors.isEmpty()) {
      throw new SchemaErrors(schema, root).first(errors);
    }
    List<Node.Duplicate> repeated = new ArrayList<>();
    root.walk(node -> repeated.addAll(node.duplicates()));
    if (!repeated.isEmpty()) {
      Node field = repeated.get(0).winner();
      throw new FormatException(field, "`" + field.key() + "` appears twice");
    }
    return root;
  }

  public JsonNode schema() {
    try (InputStream in = requireNonNull(FileFormat.class.getResourceAsStream(resource))) {
      return JsonTrees.toJson(onlyDocument(new String(in.readAllBytes(), UTF_8)));
    } catch (IOException | FormatException e) {
      throw new IllegalStateException(resource + " is damaged", e);
    }
  }

  private static Node onlyDocument(String text) throws FormatException {
    List<Node> documents;
    try {
      documents = Documents.read(text);
    } catch (SyntaxException e) {
      throw new FormatException(String.valueOf(e.getMessage()));
    }
    if (documents.size() > 1) {
      throw new FormatException(
          documents.get(1), "a second document starts; there may be only one");
    }
    return documents.isEmpty() ? Node.absent() : documents.get(0);
  }

  private static SchemaRegistry registry() {
    SchemaRegistryConfig config =
        SchemaRegistryConfig.builder()
            .locale(Locale.ENGLISH)
            .regularExpressionFactory(FileFormat::linearPattern)
            .build();
    return SchemaRegistry.withDefaultDialect(
        SpecificationVersion.DRAFT_7, builder -> builder.schemaRegistryConfig(config));
  }

  /** Java's own matcher would run out of stack on a long path. */
  private static RegularExpression linearPattern(String regex) {
    Pattern pattern = Pattern.compile(regex);
    return text -> pattern.matcher(text).find();
  }
}

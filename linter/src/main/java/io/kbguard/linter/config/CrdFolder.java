package io.kbguard.linter.config;

import static java.util.Objects.requireNonNull;

import com.google.re2j.PatternSyntaxException;
import io.kbguard.linter.InputException;
import io.kbguard.linter.files.FileBoundary;
import io.kbguard.linter.source.SourceFile;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.schema.Schemas;
import io.kbguard.rules.tree.Documents;
import io.kbguard.rules.tree.GoPatterns;
import io.kbguard.rules.tree.JsonTrees;
import io.kbguard.rules.tree.SyntaxException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Schemas from a folder of CustomResourceDefinitions. */
public final class CrdFolder {
  private CrdFolder() {}

  /** Reads the CRDs of an addon's kinds, from files of any name and at any depth. */
  public static Schemas read(Path folder, FileBoundary boundary) throws InputException {
    Map<ResourceKind, JsonNode> crds = new EnumMap<>(ResourceKind.class);
    try (Stream<Path> files = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
      for (Path file :
          files
              .filter(
                  path -> path.toString().matches(".*\\.(ya?ml|json)") && Files.isRegularFile(path))
              .sorted()
              .toList()) {
        collect(SourceFile.decode(file.toString(), boundary.read(file)), crds);
      }
    } catch (IOException e) {
      throw InputException.of(e);
    } catch (UncheckedIOException e) {
      throw InputException.of(requireNonNull(e.getCause()));
    }
    if (!crds.containsKey(ResourceKind.COMPONENT_DEFINITION)) {
      throw new InputException(
          "there is no CRD of ComponentDefinition that serves "
              + ResourceKind.COMPONENT_DEFINITION.apiVersion());
    }
    return Schemas.fromCrds(kind -> Optional.ofNullable(crds.get(kind)));
  }

  private static void collect(SourceFile file, Map<ResourceKind, JsonNode> crds)
      throws InputException {
    List<ResourceKind> mentioned =
        Arrays.stream(ResourceKind.values())
            .filter(kind -> !kind.group().isEmpty() && file.text().contains(kind.crdName()))
            .toList();
    try {
      for (Resource crd :
          mentioned.isEmpty() ? List.<Resource>of() : Resource.in(Documents.read(file.text()))) {
        for (ResourceKind kind :
            mentioned.stream().filter(each -> each.crdName().equals(crd.name())).toList()) {
          JsonNode json = JsonTrees.toJson(crd.node());
          requireValidPatterns(json, file);
          if (Schemas.schemaIn(json, kind).isPresent() && crds.put(kind, json) != null) {
            throw new InputException(
                "there are two CRDs of " + kind + "; name the folder of one KubeBlocks version");
          }
        }
      }
    } catch (SyntaxException e) {
      throw new InputException(file.path() + ": " + e.getMessage());
    }
  }

  private static void requireValidPatterns(JsonNode crd, SourceFile file) throws InputException {
    try {
      crd.findValues("pattern").stream()
          .filter(JsonNode::isString)
          .map(JsonNode::asString)
          .distinct()
          .forEach(GoPatterns::compile);
    } catch (PatternSyntaxException e) {
      throw new InputException(file.path() + ": " + e.getMessage());
    }
  }
}

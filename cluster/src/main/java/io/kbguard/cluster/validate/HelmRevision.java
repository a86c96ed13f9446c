package io.kbguard.cluster.validate;

import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.tree.Documents;
import io.kbguard.rules.tree.JsonTrees;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.SyntaxException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.zip.GZIPInputStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** One revision of a Helm release, as Helm has recorded it. */
public record HelmRevision(List<Resource> resources, Target target, String description) {
  private static final int MAX_BYTES = 64 << 20;

  /** Reads the {@code release} value of a record: JSON, compressed, in base64. */
  static HelmRevision decode(String release) throws IOException, SyntaxException {
    byte[] bytes = Base64.getDecoder().decode(release);
    if (bytes.length > 1 && bytes[0] == 0x1f) {
      try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(bytes))) {
        bytes = in.readNBytes(MAX_BYTES);
      }
    }
    JsonNode record = JsonMapper.shared().readTree(bytes);
    List<Node> documents = new ArrayList<>(Documents.read(record.path("manifest").asString("")));
    for (JsonNode hook : record.path("hooks")) {
      documents.addAll(Documents.read(hook.path("manifest").asString("")));
    }
    List<Resource> parts =
        Resource.in(documents).stream().filter(each -> each.kind().isPresent()).toList();
    return new HelmRevision(
        parts,
        Target.ofChart(JsonTrees.toNode(record.at("/chart/metadata"))),
        record.at("/info/description").asString(""));
  }

  boolean holds(Resource resource) {
    return resources.stream().anyMatch(resource::hasSameIdentity);
  }
}

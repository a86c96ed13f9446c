package io.kbguard.cluster.addon;

import io.kbguard.rules.model.ReleaseLine;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.model.SemVer;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.schema.Schemas;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Tells which KubeBlocks a cluster runs. */
public final class InstalledVersion {
  /** Selects the Deployment of KubeBlocks' manager. */
  static final Map<String, String> MANAGER_LABEL = Map.of("app.kubernetes.io/name", "kubeblocks");

  private InstalledVersion() {}

  /** Takes the release from the manager's label, else the line from the fields of the CRD. */
  public static Optional<Target> of(List<JsonNode> deployments, Optional<JsonNode> definitionCrd) {
    return deployments.stream()
        .flatMap(
            each ->
                SemVer.parse(
                    each.at("/metadata/labels").path("app.kubernetes.io/version").asString(""))
                    .stream())
        .filter(version -> ReleaseLine.of(version).isPresent())
        .max(Comparator.naturalOrder())
        .map(SemVer::toString)
        .or(
            () ->
                definitionCrd
                    .flatMap(crd -> Schemas.schemaIn(crd, ResourceKind.COMPONENT_DEFINITION))
                    .flatMap(InstalledVersion::line)
                    .map(ReleaseLine::toString))
        .map(Target::parse);
  }

  private static Optional<ReleaseLine> line(JsonNode schema) {
    JsonNode fields = schema.at("/properties/spec/properties");
    JsonNode config = fields.at("/configs/items/properties");
    if (config.isMissingNode()) {
      return Optional.empty();
    }
    return Optional.of(
        config.has("reconfigure")
            ? ReleaseLine.V1_2
            : fields.has("disableDefaultHeadlessService") ? ReleaseLine.V1_1 : ReleaseLine.V1_0);
  }
}

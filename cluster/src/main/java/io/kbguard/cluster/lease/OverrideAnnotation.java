package io.kbguard.cluster.lease;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.kubeblocks.KubeBlocksMetadata;
import io.kbguard.cluster.kubeblocks.OpsRequests;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/** Reads the annotation by which a person overrides a guard. Its value is their reason. */
public final class OverrideAnnotation {
  public static final String KEY = "kbguard.io/override";

  private static final JsonMapper SORTED =
      JsonMapper.builder().enable(JsonNodeFeature.WRITE_PROPERTIES_SORTED).build();

  private OverrideAnnotation() {}

  public static Optional<String> on(JsonNode object) {
    return Optional.of(KubeBlocksMetadata.annotation(object, KEY).strip())
        .filter(reason -> !reason.isEmpty());
  }

  /** Returns the override that a write sets. One that was there before does not count. */
  public static Optional<String> setBy(AdmissionRequest request) {
    return on(request.object())
        .filter(reason -> !on(request.oldObject()).equals(Optional.of(reason)));
  }

  /** Returns text that stands for this override of this object, and of what a request does. */
  public static String digest(JsonNode object) {
    boolean isRequest = object.path("kind").asString("").matches("OpsRequest|Rollout");
    return digest(object, isRequest ? OpsRequests.effect(object) : MissingNode.getInstance());
  }

  /** The same, for this override together with some content. */
  public static String digest(JsonNode object, JsonNode content) {
    String text =
        String.join(
            "\n",
            Api.uidOf(object),
            on(object).orElse(""),
            content.isMissingNode() ? "" : SORTED.writeValueAsString(content));
    return Hashing.sha256().hashString(text, UTF_8).toString().substring(0, 32);
  }
}

package io.kbguard.cluster.inject;

import io.kbguard.cluster.api.Patches;
import io.kbguard.ensemble.join.FormatVersion;
import io.kbguard.rules.model.Container;
import io.kbguard.rules.pod.ContainerFiles;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The init container {@code kbguard-join} of a pod spec. */
public record StepContainer(ObjectNode json) {
  private static final String POD_NAME = "KBGUARD_POD_NAME";

  public static Optional<StepContainer> in(JsonNode podSpec) {
    return Patches.named(podSpec.path("initContainers"), Container.JOIN_STEP)
        .map(StepContainer::new);
  }

  /** Makes a container that runs {@code kbguard join} under the security context of another. */
  public static StepContainer beside(JsonNode engine, JsonNode podSpec, String image, String user)
      throws InjectionException {
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("name", Container.JOIN_STEP)
            .put("image", image)
            .put("terminationMessagePolicy", "FallbackToLogsOnError");
    json.putArray("args").add("join").add("--pod=$(" + POD_NAME + ")");
    json.putArray("env")
        .addObject()
        .put("name", POD_NAME)
        .putObject("valueFrom")
        .putObject("fieldRef")
        .put("apiVersion", "v1")
        .put("fieldPath", "metadata.name");
    JsonNode own = engine.path("securityContext");
    ObjectNode security = own.isObject() ? (ObjectNode) own.deepCopy() : json.objectNode();
    JsonNode shared = podSpec.path("securityContext");
    if (!user.isEmpty()) {
      if (!user.matches("[0-9]{1,9}")) {
        throw new InjectionException("the annotation kbguard.io/run-as-user must be a number");
      }
      security.put("runAsUser", Integer.parseInt(user));
    } else if (!own.hasNonNull("runAsUser") && !shared.hasNonNull("runAsUser")) {
      // The engine runs as its image's user, who is unknown here. Only root can read any user's
      // data.
      if (own.path("runAsNonRoot").asBoolean(shared.path("runAsNonRoot").asBoolean(false))) {
        throw new InjectionException(
            "the engine must not run as root, and its user is set only in its image; give that"
                + " number in the annotation kbguard.io/run-as-user");
      }
      security.put("runAsUser", 0);
    }
    if (!security.isEmpty()) {
      json.set("securityContext", security);
    }
    return new StepContainer(json);
  }

  public String image() {
    return json.path("image").asString("");
  }

  /** Returns the value of one of {@code kbguard join}'s options, or the empty string. */
  public String option(String name) {
    return json.path("args")
        .valueStream()
        .map(each -> each.asString(""))
        .filter(each -> each.startsWith(name + "="))
        .map(each -> each.substring(name.length() + 1))
        .findFirst()
        .orElse("");
  }

  /** Says why this step must be left alone, if a later kbguard has written it. */
  public Optional<String> whyTooNew() {
    return FormatVersion.refusal("the stored join step", option(FormatVersion.OPTION));
  }

  /** Returns the value of {@code --engine}. */
  public String engineId() {
    return option("--engine");
  }

  public Optional<InjectedEngine> engine() {
    return InjectedEngine.ALL.find(engineId());
  }

  /** Returns the engine's container, which is the one that reads this step's files. */
  public Optional<JsonNode> engineContainer(JsonNode podSpec) {
    return podSpec
        .path("containers")
        .valueStream()
        .filter(
            each ->
                engine()
                    .flatMap(engine -> Patches.named(each.path("env"), engine.homeVariable()))
                    .filter(
                        variable ->
                            variable.path("value").asString("").startsWith(option("--home")))
                    .isPresent())
        .findFirst();
  }

  /** Returns the paths of the CA, the certificate and the key, if the definition has TLS. */
  List<String> tlsFiles() {
    return option("--tls-files").isEmpty() ? List.of() : List.of(option("--tls-files").split(","));
  }

  /** Returns the mount through which a regular container has the TLS files, if TLS is on. */
  public Optional<JsonNode> tlsMount(JsonNode podSpec) {
    return podSpec
        .path("containers")
        .valueStream()
        .flatMap(container -> container.path("volumeMounts").valueStream())
        .filter(
            mount ->
                tlsFiles().stream()
                    .anyMatch(
                        file ->
                            file.replaceFirst("/[^/]*$", "")
                                .equals(
                                    ContainerFiles.normalise(
                                        mount.path("mountPath").asString("")))))
        .findFirst();
  }

  public StepContainer with(String name, String value) {
    if (!value.isEmpty()) {
      json.withArrayProperty("args").add(name + "=" + value);
    }
    return this;
  }

  /** Sets a variable. Of two with the same name, Kubernetes takes the later one. */
  public void setVariable(String name, String value) {
    json.withArrayProperty("env").addObject().put("name", name).put("value", value);
  }

  /** Adds a mount, unless its path is taken. */
  public void mount(JsonNode mount) {
    if (json.path("volumeMounts")
        .valueStream()
        .noneMatch(each -> each.path("mountPath").equals(mount.path("mountPath")))) {
      json.withArrayProperty("volumeMounts").add(mount.deepCopy());
    }
  }
}

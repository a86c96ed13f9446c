package io.kbguard.bench.webhook;

import io.kbguard.cluster.addon.StoredAddons;
import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.Crd;
import io.kbguard.it.harness.KbguardServer;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.tree.JsonTrees;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** A real API server with KubeBlocks' own CRDs, and the addons that the user has named. */
public final class Stage {
  /** Where the addons and the CRDs are. */
  public static final class Inputs {
    @Parameters(paramLabel = "CHARTS", description = "A folder of charts, or of rendered YAML.")
    private Path charts = Path.of("");

    @Option(names = "--crds", required = true, description = "A folder of KubeBlocks' CRDs.")
    private Path crds = Path.of("");

    /** Makes the harness install these CRDs. */
    public void useCrds() {
      System.setProperty("kbguard.crds", crds.toAbsolutePath().toString());
    }
  }

  private final ApiServer api;
  private final List<Resource> objects = new ArrayList<>();

  /** {@code api} has the CRDs already. */
  public Stage(Inputs inputs, ApiServer api) throws IOException {
    this.api = api;
    Addons.in(inputs.charts).values().forEach(objects::addAll);
  }

  Stage(Inputs inputs) throws IOException {
    this(inputs, ApiServer.bare());
    inputs.useCrds();
    api.installCrds(
        Crd.COMPONENT_DEFINITION,
        Crd.COMPONENT_VERSION,
        Crd.PARAM_CONFIG_RENDERER,
        Crd.PARAMETERS_DEFINITION,
        Crd.CLUSTER,
        Crd.COMPONENT,
        Crd.INSTANCE_SET,
        Crd.OPS_REQUEST);
  }

  /** Starts a server with the chart's arguments and role, under which every rule is on. */
  KbguardServer serve() {
    return KbguardServer.start(api);
  }

  /** Returns the definitions as a webhook gets them: pruned, with defaults and managed fields. */
  public List<ObjectNode> definitions() {
    List<ObjectNode> definitions =
        objects.stream()
            .filter(object -> object.is(ResourceKind.COMPONENT_DEFINITION))
            .flatMap(object -> create(object, "&dryRun=All").stream())
            .toList();
    if (definitions.isEmpty()) {
      throw new IllegalArgumentException("the charts have no ComponentDefinition");
    }
    return definitions;
  }

  /** Stores all that the rules read, and returns how many objects that is. */
  public long storeAddons() {
    return objects.stream()
        .filter(
            object ->
                object.is(ResourceKind.CONFIG_MAP)
                    || StoredAddons.ESSENTIAL_KINDS.stream().anyMatch(object::is))
        .flatMap(object -> create(object, "").stream())
        .count();
  }

  private Optional<ObjectNode> create(Resource object, String options) {
    String namespace = object.namespace().isEmpty() ? "default" : object.namespace();
    String path =
        object.is(ResourceKind.CONFIG_MAP)
            ? "/api/v1/namespaces/" + namespace + "/configmaps"
            : "/apis/" + object.apiVersion() + "/" + object.kind().orElseThrow().plural();
    HttpResponse<String> response =
        api.post(
            path + "?fieldManager=kubectl" + options, JsonTrees.toJson(object.node()).toString());
    JsonNode answer = JsonMapper.shared().readTree(response.body());
    if (response.statusCode() != 201) {
      System.err.println("Left out: " + answer.path("message").asString(""));
      return Optional.empty();
    }
    return Optional.of((ObjectNode) answer);
  }
}

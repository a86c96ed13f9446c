package io.kbguard.cluster.status;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.component.DefinitionProfile;
import io.kbguard.cluster.component.DefinitionProfiles;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.component.EnsembleReader;
import io.kbguard.cluster.inject.StepContainer;
import io.kbguard.cluster.kubeblocks.KubeBlocksMetadata;
import io.kbguard.cluster.kubeblocks.ResourceTypes;
import io.kbguard.cluster.workload.MemberAccess;
import io.kbguard.cluster.workload.Workload;
import io.kbguard.ensemble.EngineRegistry;
import io.kbguard.ensemble.UnknownEngine;
import io.kbguard.ensemble.probe.Tls;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/**
 * Gives the reconcilers of injected workloads the port and the {@link Credentials} of the guards.
 */
public final class WorkloadAccess implements MemberAccess.AccessReader {
  /** The label in which KubeBlocks names a workload's definition. */
  private static final String DEFINITION_LABEL = "app.kubernetes.io/component";

  private final Api api;
  private final DefinitionProfiles profiles;
  private final Credentials credentials;

  public WorkloadAccess(Api api, DefinitionProfiles profiles) {
    this.api = api;
    this.profiles = profiles;
    this.credentials = new Credentials(api);
  }

  @Override
  public MemberAccess read(Workload workload) throws IOException {
    Ensemble ensemble =
        ensembleOf(
            api.get(Api.WORKLOADS, workload.namespace(), workload.name())
                .map(Workload::new)
                .filter(whole -> whole.step().isPresent())
                .orElseThrow(() -> new IOException("it has gone, or has lost its join step")));
    Optional<Tls> tls = credentials.tls(ensemble);
    return new MemberAccess(
        ensemble.profile().clientPortOf(ensemble.workload().at("/spec/template"), tls.isPresent()),
        tls,
        credentials.peerTls(ensemble),
        credentials.login(ensemble, List::of));
  }

  /** A workload without a Component stands for it, since it has the same name and labels. */
  private Ensemble ensembleOf(Workload workload) {
    JsonNode json = workload.json();
    JsonNode owner =
        api.get(ResourceTypes.COMPONENTS, workload.namespace(), workload.name()).orElse(json);
    String definition =
        owner.at("/spec/compDef").asString(KubeBlocksMetadata.label(json, DEFINITION_LABEL));
    // The step names its engine even where only an annotation has told it.
    StepContainer step = workload.step().orElseThrow();
    DefinitionProfile profile =
        new DefinitionProfile(
            EngineRegistry.ENGINES.find(step.engineId()).orElse(UnknownEngine.INSTANCE),
            step.engineContainer(json.at("/spec/template/spec"))
                .map(each -> each.path("name").asString(""))
                .orElse(""),
            profiles.of(definition).definition(),
            Optional.empty());
    Map<String, String> selector =
        json.at("/spec/selector/matchLabels")
            .propertyStream()
            .collect(Collectors.toMap(Map.Entry::getKey, label -> label.getValue().asString("")));
    List<JsonNode> pods =
        api.list(Api.PODS, workload.namespace(), selector).stream().filter(workload::owns).toList();
    return new Ensemble(owner, json, workload.podNames(), EnsembleReader.byName(pods), profile);
  }
}

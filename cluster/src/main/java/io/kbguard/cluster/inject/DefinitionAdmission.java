package io.kbguard.cluster.inject;

import io.kbguard.cluster.Admission;
import io.kbguard.cluster.Api;
import io.kbguard.cluster.Patches;
import io.kbguard.cluster.Request;
import io.kbguard.cluster.Verdict;
import io.kbguard.rules.model.FileTemplate;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.tree.JsonTrees;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Injects a definition at CREATE, and restores the step at each UPDATE. */
public final class DefinitionAdmission implements Admission {
  private final Injector injector;
  private final Api api;

  public DefinitionAdmission(Injector injector, Api api) {
    this.injector = injector;
    this.api = api;
  }

  @Override
  public Verdict review(Request request) {
    JsonNode definition = request.object();
    try {
      if (request.operation().equals("CREATE")) {
        return Patches.between(
            definition,
            injector.definition(
                definition, injector.wants(definition) ? templates(definition) : List.of()));
      }
      if (Injector.isInjected(request.oldObject())) {
        return Patches.between(definition, Injector.restore(definition, request.oldObject()));
      }
    } catch (Refusal refusal) {
      return new Verdict(Optional.of(refusal.reason()), List.of());
    }
    // KubeBlocks has hashed the stored spec, and would mark a changed one Unavailable.
    boolean asksNow =
        injector.wants(definition)
            && !injector.wants(request.oldObject())
            && !Injector.isInjected(definition);
    return asksNow
        ? Verdict.allow(
            List.of(
                "kbguard: the join step is only added when a definition is created; install this"
                    + " one under a new name"))
        : Verdict.ALLOWED;
  }

  @Override
  public boolean failsClosed(Request request) {
    return request.operation().equals("CREATE")
        ? injector.wants(request.object())
        : Marks.has(request.oldObject(), Marks.INJECTED)
            && !request.object().path("spec").equals(request.oldObject().path("spec"));
  }

  private List<Resource> templates(JsonNode definition) {
    return FileTemplate.in(new Resource(JsonTrees.toNode(definition))).stream()
        .flatMap(
            template ->
                api.get(Api.CONFIG_MAPS, template.namespace(), template.template().text()).stream())
        .map(json -> new Resource(JsonTrees.toNode(json)))
        .toList();
  }
}

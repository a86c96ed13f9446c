package io.kbguard.cluster.inject;

import io.kbguard.cluster.admission.Admission;
import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.admission.AdmissionResponse;
import io.kbguard.cluster.api.Api;
import io.kbguard.rules.Printable;
import io.kbguard.rules.model.FileTemplate;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.tree.JsonTrees;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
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
  public AdmissionResponse review(AdmissionRequest request) {
    JsonNode definition = request.object();
    try {
      if (request.operation().equals("CREATE")) {
        return create(definition);
      }
      boolean tooNew = Injector.whyTooNew(request.oldObject()).isPresent();
      if (tooNew && definition.path("spec").equals(request.oldObject().path("spec"))) {
        return AdmissionResponse.ALLOWED;
      }
      if (tooNew || Injector.isInjected(request.oldObject())) {
        return AdmissionResponse.patching(
            definition, Injector.restore(definition, request.oldObject()));
      }
    } catch (InjectionException refusal) {
      return new AdmissionResponse(Optional.of(refusal.reason()), List.of());
    }
    // KubeBlocks has hashed the stored spec, and would mark a changed one Unavailable.
    boolean asksNow =
        injector.wants(definition)
            && !injector.wants(request.oldObject())
            && !Injector.isInjected(definition);
    return asksNow
        ? AdmissionResponse.allow(
            List.of(
                "kbguard: the join step is only added when a definition is created; install this"
                    + " one under a new name"))
        : AdmissionResponse.ALLOWED;
  }

  @Override
  public boolean failsClosed(AdmissionRequest request) {
    return request.operation().equals("CREATE")
        ? injector.wants(request.object())
        : InjectionMetadata.has(request.oldObject(), InjectionMetadata.INJECTED)
            && !request.object().path("spec").equals(request.oldObject().path("spec"));
  }

  private AdmissionResponse create(JsonNode definition) throws InjectionException {
    List<Resource> templates = new ArrayList<>();
    Set<String> warnings = new LinkedHashSet<>();
    if (injector.wants(definition) && !Injector.isInjected(definition)) {
      for (FileTemplate template : FileTemplate.in(new Resource(JsonTrees.toNode(definition)))) {
        String name = template.template().text();
        Optional<Resource> map = api.configMap(template.namespace(), name);
        if (map.isPresent()) {
          templates.add(map.get());
        } else if (!name.isEmpty()) {
          warnings.add(
              Printable.line(
                  "kbguard: the join step was added without seeing the ConfigMap %s/%s, and may not fit it; `kbguard inject` on the whole addon checks that"
                      .formatted(template.namespace(), name)));
        }
      }
    }
    List<JsonNode> patch =
        AdmissionResponse.patching(definition, injector.definition(definition, templates)).patch();
    return new AdmissionResponse(Optional.empty(), List.copyOf(warnings), patch);
  }
}

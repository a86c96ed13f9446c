package io.kbguard.cluster.component;

import io.kbguard.cluster.workload.Workload;
import io.kbguard.ensemble.UnknownEngine;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.AddonScope;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.tree.Documents;
import io.kbguard.rules.tree.JsonTrees;
import io.kbguard.rules.tree.SyntaxException;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Builds the guards' inputs from YAML. */
public final class Fixtures {
  private Fixtures() {}

  public static JsonNode json(String yaml) {
    return JsonTrees.toJson(resources(yaml).get(0).node());
  }

  public static List<Resource> resources(String yaml) {
    try {
      return Documents.read(yaml).stream().map(Resource::new).toList();
    } catch (SyntaxException e) {
      throw new AssertionError(e);
    }
  }

  /** Returns the definition {@code db-1.0} with that spec, beside some other objects. */
  public static Definition definition(String spec, String... others) {
    String own =
        "{apiVersion: apps.kubeblocks.io/v1, kind: ComponentDefinition, metadata: {name: db-1.0},"
            + " spec: "
            + spec
            + "}";
    List<Resource> all =
        resources(
            Stream.concat(Stream.of(own), Stream.of(others))
                .collect(Collectors.joining("\n---\n")));
    return new Addon(all, Target.parse("1.0"), AddonScope.WHOLE, Addon.Surroundings.NONE)
        .definitions()
        .get(0);
  }

  /** Returns the Component {@code c-db} that runs a component's spec. It has no pods. */
  public static Ensemble ensemble(String spec) {
    return ensemble(spec, "", definition("{}"));
  }

  public static Ensemble ensemble(
      String spec, String labels, Definition definition, JsonNode... pods) {
    JsonNode component =
        json(
            """
            metadata: {name: c-db, labels: {app.kubernetes.io/instance: c, %s}}
            spec: {compDef: db-1.0, serviceVersion: 3.9.2, volumeClaimTemplates: [{name: data}]}
            """
                .formatted(labels));
    JsonNode workload = json("{metadata: {name: c-db}, spec: " + spec + "}");
    return new Ensemble(
        component,
        workload,
        new Workload(workload).podNames(),
        EnsembleReader.byName(List.of(pods)),
        DefinitionProfile.of(UnknownEngine.INSTANCE, "", definition));
  }

  public static JsonNode pod(int ordinal, String role, boolean ready, int restarts) {
    return json(
        """
        metadata: {name: c-db-%d, uid: u%1$d, labels: {kubeblocks.io/role: "%s"}}
        spec: {containers: [{name: db, image: db}]}
        status:
          phase: Running
          conditions: [{type: Ready, status: "%s"}]
          containerStatuses: [{name: db, restartCount: %d}]
        """
            .formatted(ordinal, role, ready ? "True" : "False", restarts));
  }

  /** Returns a plan in short, such as "down 0 1 2 leave 3", without the pods' common prefix. */
  public static String brief(Plan plan) {
    return Stream.of(
            Map.entry("down", plan.down()),
            Map.entry("leave", plan.leave()),
            Map.entry("join", plan.join()),
            Map.entry("wipe", plan.wipe()))
        .filter(part -> !part.getValue().isEmpty())
        .map(
            part ->
                part.getKey()
                    + " "
                    + String.join(" ", new TreeSet<>(part.getValue())).replace("c-db-", ""))
        .collect(Collectors.joining(" "));
  }
}

package io.kbguard.cluster.plan;

import io.kbguard.cluster.api.Patches;
import io.kbguard.cluster.kubeblocks.JsonFields;
import io.kbguard.cluster.workload.Workload;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Applies one entry of a HorizontalScaling request to a component's spec, as the manager will. */
final class HorizontalScaling {
  private HorizontalScaling() {}

  static JsonNode apply(Workload workload, JsonNode spec, JsonNode entry) {
    ObjectNode after = JsonFields.copyOf(spec);
    // A number of shards adds or deletes whole Components, and the rest of the entry is ignored.
    if (entry.hasNonNull("shards")) {
      return after;
    }
    JsonNode in = entry.path("scaleIn");
    JsonNode out = entry.path("scaleOut");
    Set<String> offline = new LinkedHashSet<>(JsonFields.strings(spec.path("offlineInstances")));
    List<String> leaving =
        workload.podNames(spec).stream()
            .filter(JsonFields.strings(in.path("onlineInstancesToOffline"))::contains)
            .toList();
    List<String> returning =
        offline.stream()
            .filter(JsonFields.strings(out.path("offlineInstancesToOnline"))::contains)
            .toList();
    offline.addAll(leaving);
    returning.forEach(offline::remove);
    offline.forEach(after.putArray("offlineInstances")::add);

    Map<String, String> templates = workload.templatesByPod(spec);
    Function<List<String>, List<String>> templatesOf =
        pods ->
            pods.stream()
                .map(pod -> templates.getOrDefault(pod, templateInName(workload.name(), pod)))
                .toList();
    int added =
        resize(
                after,
                out,
                out.hasNonNull("replicaChanges") ? List.of() : templatesOf.apply(returning),
                1)
            + out.path("newInstances")
                .valueStream()
                .mapToInt(each -> each.path("replicas").asInt(1))
                .sum();
    out.path("newInstances")
        .forEach(template -> after.withArrayProperty("instances").add(template.deepCopy()));
    int removed = resize(after, in, templatesOf.apply(leaving), -1);
    return after.put(
        "replicas",
        (long) spec.path("replicas").asInt(1)
            + out.path("replicaChanges").asInt(added)
            - in.path("replicaChanges").asInt(removed));
  }

  /** Changes the instance templates, and returns the number of pods that the change implies. */
  private static int resize(
      ObjectNode spec, JsonNode change, List<String> templatesOfNamed, int sign) {
    Map<String, Integer> byTemplate = new HashMap<>();
    templatesOfNamed.forEach(template -> byTemplate.merge(template, 1, Integer::sum));
    change
        .path("instances")
        .forEach(
            each ->
                byTemplate.put(
                    each.path("name").asString(""), each.path("replicaChanges").asInt(0)));
    byTemplate.forEach(
        (name, count) ->
            Patches.named(spec.path("instances"), name)
                .ifPresent(
                    template ->
                        template.put(
                            "replicas", template.path("replicas").asInt(1) + sign * count)));
    return byTemplate.values().stream().mapToInt(count -> count).sum();
  }

  private static String templateInName(String workload, String pod) {
    return pod.replaceFirst("^" + Pattern.quote(workload) + "-?", "").replaceFirst("-?[0-9]+$", "");
  }
}

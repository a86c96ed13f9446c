package io.kbguard.cluster.workload;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Names an InstanceSet's pods as KubeBlocks does. */
final class PodNames {
  private static final int MAX_PODS = 16_384;

  /** An instance template. {@code ordinals} are those that it is limited to, if it is. */
  private record Template(String name, int replicas, List<Integer> ordinals) {}

  private PodNames() {}

  /**
   * Returns each pod's name, with that of its template.
   *
   * @param assigned the ordinals that each template has now. They count only under flat ordinals
   */
  static Map<String, String> of(String workload, JsonNode spec, JsonNode assigned) {
    Set<String> offline =
        spec.path("offlineInstances")
            .valueStream()
            .map(each -> each.asString(""))
            .collect(Collectors.toSet());
    if (spec.path("flatInstanceOrdinal").asBoolean(false)) {
      return flat(workload, templates(spec), assigned, offline);
    }
    Map<String, String> pods = new LinkedHashMap<>();
    for (Template template : templates(spec)) {
      String prefix = workload + (template.name().isEmpty() ? "-" : "-" + template.name() + "-");
      candidates(template)
          .map(ordinal -> prefix + ordinal)
          .filter(name -> !offline.contains(name))
          .limit(template.replicas())
          .forEach(name -> pods.put(name, template.name()));
    }
    return pods;
  }

  /** A template keeps the ordinals that it has, and a new one is never another template's. */
  private static Map<String, String> flat(
      String workload, List<Template> templates, JsonNode assigned, Set<String> offline) {
    Set<Integer> used = new HashSet<>();
    assigned.forEach(each -> used.addAll(ordinals(each)));
    Set<Integer> reserved = new HashSet<>();
    templates.forEach(template -> reserved.addAll(template.ordinals()));
    Map<Integer, String> byOrdinal = new TreeMap<>();
    for (Template template :
        templates.stream().sorted(Comparator.comparing(Template::name)).toList()) {
      boolean limited = !template.ordinals().isEmpty();
      Set<Integer> own = Set.copyOf(template.ordinals());
      List<Integer> taken =
          Stream.concat(
                  ordinals(assigned.path(template.name())).stream(),
                  candidates(template).filter(ordinal -> limited || !used.contains(ordinal)))
              .filter(ordinal -> limited ? own.contains(ordinal) : !reserved.contains(ordinal))
              .filter(ordinal -> !offline.contains(workload + "-" + ordinal))
              .distinct()
              .limit(template.replicas())
              .toList();
      used.addAll(taken);
      taken.forEach(ordinal -> byOrdinal.put(ordinal, template.name()));
    }
    Map<String, String> pods = new LinkedHashMap<>();
    byOrdinal.forEach((ordinal, template) -> pods.put(workload + "-" + ordinal, template));
    return pods;
  }

  private static Stream<Integer> candidates(Template template) {
    return template.ordinals().isEmpty()
        ? Stream.iterate(0, ordinal -> ordinal + 1)
        : template.ordinals().stream();
  }

  /** Returns the named templates, and then the default one, which has the remaining replicas. */
  private static List<Template> templates(JsonNode spec) {
    List<Template> templates = new ArrayList<>();
    long rest = spec.path("replicas").asInt(1);
    for (JsonNode each : spec.path("instances")) {
      int replicas = each.path("replicas").asInt(1);
      templates.add(template(each.path("name").asString(""), replicas, each.path("ordinals")));
      rest -= replicas;
    }
    templates.add(
        template(
            "", rest, spec.path(spec.has("ordinals") ? "ordinals" : "defaultTemplateOrdinals")));
    return templates;
  }

  private static Template template(String name, long replicas, JsonNode ordinals) {
    return new Template(name, (int) Math.max(0, Math.min(replicas, MAX_PODS)), ordinals(ordinals));
  }

  private static List<Integer> ordinals(JsonNode ordinals) {
    Stream<Integer> ranges =
        ordinals
            .path("ranges")
            .valueStream()
            .flatMap(
                range ->
                    IntStream.rangeClosed(range.path("start").asInt(0), range.path("end").asInt(0))
                        .limit(MAX_PODS)
                        .boxed());
    return Stream.concat(ranges, ordinals.path("discrete").valueStream().map(each -> each.asInt(0)))
        .distinct()
        .sorted()
        .toList();
  }
}

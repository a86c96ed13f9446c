package io.kbguard.cluster.plan;

import com.google.common.collect.Sets;
import io.kbguard.cluster.api.Patches;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.kubeblocks.JsonFields;
import io.kbguard.cluster.kubeblocks.KubeBlocksMetadata;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.rules.model.NamePattern;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Compares two versions of a Cluster's spec, for one ensemble. */
public final class ClusterSpecs {
  private static final String RESTART = "kubeblocks.io/restart";

  /** The fields of a component, or of an instance template, whose change replaces its pods. */
  private static final List<String> ROLLING =
      List.of(
          "env",
          "resources",
          "schedulingPolicy",
          "runtimeClassName",
          "volumes",
          "network",
          "tls",
          "issuer",
          "serviceAccountName",
          "disableExporter");

  private ClusterSpecs() {}

  /** Returns the part of a Cluster that describes an ensemble, if it has one. */
  static Optional<ObjectNode> of(JsonNode cluster, Ensemble ensemble) {
    JsonNode spec = cluster.path("spec");
    String sharding = ensemble.sharding();
    Optional<ObjectNode> own =
        sharding.isEmpty()
            ? spec.path("componentSpecs")
                .valueStream()
                .filter(each -> ensemble.isCalled(each.path("name").asString("")))
                .map(JsonFields::copyOf)
                .findFirst()
            : Patches.named(spec.path("shardings"), sharding).map(each -> shard(each, ensemble));
    own.ifPresent(
        component ->
            Stream.of("schedulingPolicy", "runtimeClassName")
                .filter(field -> !component.has(field) && spec.has(field))
                .forEach(field -> component.set(field, spec.path(field))));
    return own;
  }

  private static ObjectNode shard(JsonNode sharding, Ensemble ensemble) {
    ObjectNode spec = JsonFields.copyOf(sharding.path("template"));
    Patches.named(
            sharding.path("shardTemplates"),
            KubeBlocksMetadata.label(ensemble.owner(), KubeBlocksMetadata.SHARD_TEMPLATE_LABEL))
        .ifPresent(spec::setAll);
    if (spec.has("compDef")) {
      spec.set("componentDef", spec.remove("compDef"));
    }
    return spec;
  }

  /** Returns all that an update does to an ensemble. What it only restates does not count. */
  public static Plan plan(Ensemble ensemble, JsonNode before, JsonNode after) {
    List<String> old = ensemble.podsUnder(before);
    List<String> next = ensemble.podsUnder(after);
    List<String> leave = without(ensemble.wanted(), next);
    List<String> join = without(next, ensemble.wanted());
    // A scale that is under way was judged when it was asked for.
    leave = Collections.disjoint(leave, old) ? List.of() : leave;
    join = old.containsAll(join) ? List.of() : join;

    // A stop or a start rolls nothing, but a scale that comes with it is still carried out.
    boolean runs = !before.path("stop").asBoolean(false) && !after.path("stop").asBoolean(false);
    List<String> changed = runs ? changedPods(ensemble, before, after) : List.of();
    boolean restarts = runs && restarts(before, after, RESTART::equals);
    List<String> down = without(restarts ? ensemble.wanted() : changed, leave);
    Plan plan =
        Plan.of(
                action(!changed.isEmpty(), restarts, !leave.isEmpty(), !join.isEmpty()),
                changed.isEmpty() ? Plan.Kind.ROUTINE : Plan.Kind.CHANGE)
            .removing(leave)
            .adding(join)
            .restorable(
                after
                    .at("/persistentVolumeClaimRetentionPolicy/whenScaled")
                    .asString("")
                    .equals("Retain"))
            .upgrading(Sets.difference(versions(after), versions(before)));
    return ensemble.rolling(plan, down, after);
  }

  private static Set<String> versions(JsonNode spec) {
    return Stream.concat(Stream.of(spec), spec.path("instances").valueStream())
        .flatMap(each -> each.path("serviceVersion").stringValueOpt().stream())
        .collect(Collectors.toSet());
  }

  private static String action(boolean changes, boolean restarts, boolean shrinks, boolean grows) {
    if (changes || (shrinks && grows) || (restarts && (shrinks || grows))) {
      return "update";
    }
    if (restarts) {
      return "restart";
    }
    return shrinks ? "scale-in" : "scale-out";
  }

  private static List<String> changedPods(Ensemble ensemble, JsonNode before, JsonNode after) {
    if (differs(before, after) || reconfigures(ensemble, before, after)) {
      return ensemble.wanted();
    }
    Stream<String> upgraded =
        upgrades(ensemble, before, after)
            ? without(ensemble.wanted(), pinned(ensemble, before, after)).stream()
            : Stream.of();
    return Stream.concat(upgraded, inChangedTemplates(ensemble, before, after)).distinct().toList();
  }

  /** Returns the pods whose template names its own version, as after a Rollout. */
  private static List<String> pinned(Ensemble ensemble, JsonNode before, JsonNode after) {
    return after
        .path("instances")
        .valueStream()
        .filter(
            template ->
                same(before, after, "serviceVersion") || template.hasNonNull("serviceVersion"))
        .filter(template -> same(before, after, "componentDef") || template.hasNonNull("compDef"))
        .flatMap(template -> ensemble.podsOf(template.path("name").asString("")).stream())
        .toList();
  }

  private static Stream<String> inChangedTemplates(
      Ensemble ensemble, JsonNode before, JsonNode after) {
    return after
        .path("instances")
        .valueStream()
        .filter(
            template ->
                Patches.named(before.path("instances"), template.path("name").asString(""))
                    .filter(
                        old ->
                            differs(old, template)
                                || !same(old, template, "compDef")
                                || !same(old, template, "serviceVersion"))
                    .isPresent())
        .flatMap(template -> ensemble.podsOf(template.path("name").asString("")).stream());
  }

  private static boolean differs(JsonNode before, JsonNode after) {
    return ROLLING.stream().anyMatch(field -> !same(before, after, field));
  }

  /** The manager writes resolved names into the Cluster, and a GitOps tool writes its own back. */
  private static boolean upgrades(Ensemble ensemble, JsonNode before, JsonNode after) {
    JsonNode running = ensemble.owner().path("spec");
    String definition = after.path("componentDef").asString("");
    String version = after.path("serviceVersion").asString("");
    return (!same(before, after, "componentDef")
            && !definition.isEmpty()
            && !new NamePattern(definition).matches(running.path("compDef").asString("")))
        || (!same(before, after, "serviceVersion")
            && !version.isEmpty()
            && !same(running, after, "serviceVersion"));
  }

  private static boolean reconfigures(Ensemble ensemble, JsonNode before, JsonNode after) {
    Set<String> restarting =
        ensemble
            .profile()
            .spec()
            .each("configs")
            .filter(config -> config.get("restartOnFileChange").isTrue())
            .map(config -> config.get("name").text())
            .collect(Collectors.toSet());
    List<JsonNode> old = before.path("configs").valueStream().map(JsonFields::canonical).toList();
    return restarts(before, after, key -> key.startsWith("config." + RESTART))
        || after
            .path("configs")
            .valueStream()
            .filter(config -> !old.contains(JsonFields.canonical(config)))
            .anyMatch(
                config ->
                    config
                        .path("restart")
                        .asBoolean(restarting.contains(config.path("name").asString(""))));
  }

  private static boolean restarts(JsonNode before, JsonNode after, Predicate<String> isTrigger) {
    return after.path("annotations").propertyNames().stream()
        .anyMatch(
            key ->
                isTrigger.test(key)
                    && !same(before.path("annotations"), after.path("annotations"), key));
  }

  private static boolean same(JsonNode one, JsonNode other, String field) {
    return JsonFields.canonical(one.path(field)).equals(JsonFields.canonical(other.path(field)));
  }

  private static List<String> without(List<String> names, List<String> others) {
    Set<String> excluded = Set.copyOf(others);
    return names.stream().filter(name -> !excluded.contains(name)).toList();
  }
}

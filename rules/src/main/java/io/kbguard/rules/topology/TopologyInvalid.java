package io.kbguard.rules.topology;

import com.google.common.collect.Iterables;
import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Fix;
import io.kbguard.rules.NameHints;
import io.kbguard.rules.Rule;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.model.Var;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A topology or a sharding that KubeBlocks refuses, or from which it can build no Cluster. */
public final class TopologyInvalid implements Rule {
  private static final String UNAVAILABLE =
      "the ClusterDefinition stays Unavailable, so no Cluster can use it";

  /** A component or a sharding of a topology, with the definitions that it may get. */
  private record Member(Node name, List<Definition> definitions) {}

  @Override
  public String id() {
    return "topology-invalid";
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    Node spec = resource.spec();
    if (resource.is(ResourceKind.SHARDING_DEFINITION)) {
      checkStrategies(spec, addon, findings);
    } else if (resource.is(ResourceKind.CLUSTER_DEFINITION)) {
      List<Node> defaults =
          spec.each("topologies").filter(each -> each.get("default").isTrue()).toList();
      defaults.stream()
          .skip(1)
          .forEach(
              each ->
                  findings
                      .error(
                          each.get("default"),
                          "the topologies `%s` and `%s` are both the default",
                          defaults.get(0).get("name").text(),
                          each.get("name").text())
                      .effect(UNAVAILABLE)
                      .help("keep `default: true` in only one"));
      for (Node topology : spec.get("topologies").items()) {
        List<Member> members = members(topology, addon);
        topology
            .get("orders")
            .fields()
            .forEach(order -> checkOrder(topology, order, members, findings));
        if (members.stream().noneMatch(member -> member.definitions.isEmpty())) {
          members.forEach(member -> checkVariables(topology, member, members, findings));
        }
      }
    }
  }

  private static List<Member> members(Node topology, Addon addon) {
    return Stream.concat(
            topology
                .each("components")
                .map(each -> new Member(each.get("name"), addon.definitions(each.get("compDef")))),
            topology
                .each("shardings")
                .map(
                    each ->
                        new Member(
                            each.get("name"),
                            addon.definitions(
                                addon.shardings(each.get("shardingDef")).stream()
                                    .map(sharding -> sharding.spec().get("template", "compDef"))))))
        .toList();
  }

  /** KubeBlocks cuts a step at its commas, and keeps any blanks. */
  private static List<String> names(Node step) {
    return List.of(step.text().split(",", -1));
  }

  private static void checkOrder(
      Node topology, Node order, List<Member> members, FindingCollector findings) {
    List<String> declared = members.stream().map(member -> member.name.text()).toList();
    String title =
        "the `" + order.key() + "` order of the topology `" + topology.get("name").text() + "`";
    Set<String> seen = new HashSet<>();
    for (Node step : order.items()) {
      for (String name : names(step)) {
        if (!declared.contains(name)) {
          findings
              .error(step, "%s names `%s`, which is none of its components", title, name)
              .effect(UNAVAILABLE)
              .help(
                  declared.contains(name.strip())
                      ? "write no blank beside a comma"
                      : NameHints.suggest(name, declared, "remove the name"))
              .fix(
                  NameHints.onlyNear(name, declared)
                      .map(near -> Fix.ofWord(Place.of(step), name, near)));
        } else if (!seen.add(name)) {
          findings
              .error(step, "%s names `%s` twice", title, name)
              .effect(UNAVAILABLE)
              .help("remove one");
        }
      }
    }
    List<String> missing = declared.stream().filter(name -> !seen.contains(name)).toList();
    if (!order.items().isEmpty()
        && !missing.isEmpty()
        && order.each().flatMap(step -> names(step).stream()).allMatch(declared::contains)) {
      findings
          .error(order, "%s leaves out %s", title, NameHints.quoted(missing))
          .effect(UNAVAILABLE)
          .help("name each component and sharding exactly once");
    }
  }

  /** A component's pattern may stand for several definitions, so a fault must be in all of them. */
  private static void checkVariables(
      Node topology, Member member, List<Member> members, FindingCollector findings) {
    List<Optional<String>> faults =
        member.definitions.stream()
            .map(
                definition ->
                    ComponentVariables.required(definition).stream()
                        .flatMap(each -> fault(topology, member, each, members).stream())
                        .findFirst())
            .toList();
    if (faults.stream().allMatch(Optional::isPresent)) {
      findings
          .error(
              member.name,
              "in the topology `%s`, `%s` %s",
              topology.get("name").text(),
              member.name.text(),
              faults.get(0).orElseThrow())
          .effect("the variable cannot be resolved, so the Component is never built")
          .help(
              "give the topology one such component, provisioned no later; or mark the variable"
                  + " `optional: true`");
    }
  }

  private static Optional<String> fault(
      Node topology, Member reader, Var variable, List<Member> members) {
    String needs = "needs `" + variable.name() + "` from ";
    String pattern = variable.source().get("compDef").text();
    List<Member> sources =
        members.stream()
            .filter(
                each ->
                    each.definitions.stream()
                        .anyMatch(other -> ComponentVariables.reads(variable, other)))
            .toList();
    if (sources.isEmpty()) {
      return Optional.of(needs + "a component of `" + pattern + "`, and there is none");
    }
    long certain =
        sources.stream()
            .filter(
                each ->
                    each.definitions.stream()
                        .allMatch(other -> ComponentVariables.reads(variable, other)))
            .count();
    if (certain > 1 && !variable.source().get("multipleClusterObjectOption").isPresent()) {
      return Optional.of(needs + "one component of `" + pattern + "`, and there are several");
    }
    int own = step(topology, reader);
    return own >= 0 && sources.stream().allMatch(each -> step(topology, each) > own)
        ? Optional.of(
            needs
                + "`"
                + sources.get(0).name.text()
                + "`, which is provisioned only after it is ready")
        : Optional.empty();
  }

  private static int step(Node topology, Member member) {
    return Iterables.indexOf(
        topology.get("orders", "provision").items(),
        step -> names(step).contains(member.name.text()));
  }

  private static void checkStrategies(Node spec, Addon addon, FindingCollector findings) {
    String effect = "the ShardingDefinition stays Unavailable";
    Node provision = spec.get("provisionStrategy");
    Stream.of(provision, spec.get("updateStrategy"))
        .filter(strategy -> strategy.text().equals("BestEffortParallel"))
        .forEach(
            strategy ->
                findings
                    .error(
                        strategy,
                        "`%s` is `BestEffortParallel`, which shardings do not support",
                        strategy.key())
                    .effect(effect)
                    .help("use `Serial` or `Parallel`"));
    if (!provision.hasText() || provision.text().equals("Serial")) {
      addon.definitions(spec.get("template", "compDef")).stream()
          .flatMap(each -> each.vars().stream())
          .filter(
              each ->
                  each.source()
                      .get("multipleClusterObjectOption", "requireAllComponentObjects")
                      .isTrue())
          .findFirst()
          .ifPresent(
              variable ->
                  findings
                      .error(
                          provision.or(spec.get("template", "compDef")),
                          "the shards are provisioned one by one, but `%s` requires them all",
                          variable.name())
                      .effect(effect)
                      .help("set `provisionStrategy: Parallel`"));
    }
  }
}

package io.kbguard.rules.pod;

import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.BackupMethod;
import io.kbguard.rules.model.BuiltInVariables;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Where a variable that a script reads gets its value.
 *
 * @param description a whole sentence in Markdown
 * @param declaration empty if the addon does not declare it
 */
public record VariableSource(String description, Optional<Place> declaration) {
  /** Returns all sources of the variable that an entry point reads at a place. */
  public static List<VariableSource> of(String name, Place use, EntryPoint entry, Addon addon) {
    List<VariableSource> sources = new ArrayList<>();
    if (entry.trigger() == EntryPoint.Trigger.ACTION
        && BuiltInVariables.isParameter(name, entry.node().key(), addon.target().line())) {
      sources.add(unplaced("KubeBlocks passes it with each call of " + entry.title() + "."));
    } else if (entry.context().environment().containsKey(name)) {
      declarations(entry, addon)
          .filter(each -> each.get("name").text().equals(name))
          .findFirst()
          .map(VariableSource::declared)
          .or(() -> parameter(name, entry))
          .ifPresentOrElse(sources::add, () -> sources.add(unplaced("KubeBlocks sets it.")));
    }
    Assignments.of(name, use, entry.trace())
        .forEach(place -> sources.add(new VariableSource("A script sets it.", Optional.of(place))));
    if (sources.isEmpty()) {
      sources.add(
          unplaced(
              entry.seesEnvironment()
                  ? "The addon does not give it to %s. Only the shell, the image or a Cluster can."
                      .formatted(entry.title())
                  : "Nothing in sight gives it to %s, but a part of its environment is unknown."
                      .formatted(entry.title())));
    }
    return sources;
  }

  private static VariableSource unplaced(String description) {
    return new VariableSource(description, Optional.empty());
  }

  /** Returns the entries that make up an environment, with those that win first. */
  private static Stream<Node> declarations(EntryPoint entry, Addon addon) {
    Node spec = entry.owner().spec();
    Stream<Node> own =
        switch (entry.trigger()) {
          case START, HOOK, PROBE ->
              Stream.iterate(
                      entry.node(), Node::isPresent, node -> node.parent().orElse(Node.absent()))
                  .flatMap(node -> node.each("env"));
          case ACTION ->
              Stream.concat(Stream.of(entry.node()), spec.get("lifecycleActions").fields().stream())
                  .flatMap(action -> action.each("exec", "env"));
          case JOB -> ofJob(entry, addon);
        };
    return Stream.concat(own, spec.each("vars"));
  }

  private static Stream<Node> ofJob(EntryPoint entry, Addon addon) {
    Node spec = entry.owner().spec();
    Stream<Node> methods =
        BackupMethod.using(entry.owner(), addon).stream().map(BackupMethod::node);
    Stream<Node> inherited =
        Job.of(entry, addon).stream()
            .flatMap(job -> job.targets().stream())
            .flatMap(
                target ->
                    Stream.concat(
                        target.containers().stream().flatMap(each -> each.node().each("env")),
                        target.spec().each("vars")));
    return Stream.concat(
        Stream.of(methods, Stream.of(entry.node(), spec), spec.each("podInfoExtractors"))
            .flatMap(holders -> holders)
            .flatMap(holder -> holder.each("env")),
        inherited);
  }

  private static VariableSource declared(Node entry) {
    String origin =
        entry.get("valueFrom").fields().stream()
            .findFirst()
            .map(source -> ", from `" + source.key() + "`")
            .orElse("");
    return new VariableSource(
        "It is declared in the `%s` of the %s%s."
            .formatted(entry.parent().orElseThrow().key(), entry.root().get("kind").text(), origin),
        Optional.of(Place.of(entry.get("name"))));
  }

  private static Optional<VariableSource> parameter(String name, EntryPoint entry) {
    Node schema = entry.owner().spec().get("parametersSchema", "openAPIV3Schema", "properties");
    return Optional.of(schema.get(name))
        .filter(Node::isPresent)
        .map(
            node ->
                new VariableSource(
                    "It is a parameter of the " + entry.owner().kindName() + ".",
                    Optional.of(Place.key(node))));
  }
}

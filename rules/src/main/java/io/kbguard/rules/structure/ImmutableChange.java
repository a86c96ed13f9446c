package io.kbguard.rules.structure;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Fix;
import io.kbguard.rules.NameHints;
import io.kbguard.rules.Rule;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.model.SemVer;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.tree.Node;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A ComponentDefinition whose spec differs from that of the one that it replaces. */
public final class ImmutableChange implements Rule {
  public static final String ID = "immutable-change";

  private static final String SKIP = "apps.kubeblocks.io/skip-immutable-check";
  private static final String HASH = "apps.kubeblocks.io/immutable-hash";
  private static final Set<String> MUTABLE =
      Set.of("provider", "description", "exporter", "podManagementPolicy", "minReadySeconds");
  private static final Set<String> MUTABLE_LATER = Set.of("podUpdatePolicy", "podUpgradePolicy");
  private static final SemVer FIRST_WITH_LATER = SemVer.of("1.0.3-0");
  private static final Set<String> ZEROS = Set.of("", "0", "false");
  private static final Map<String, String> DEFAULTS =
      Map.of("protocol", "TCP", "updateStrategy", "Serial", "namespace", "default");

  @Override
  public String id() {
    return ID;
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    List<Resource> earlier =
        addon.surroundings().earlier().stream().filter(resource::hasSameIdentity).toList();
    // Of objects that share a name, it is unknown which replaces which.
    if (earlier.size() == 1) {
      Resource old = earlier.get(0);
      List<Node> changed = changes(old, resource, addon.target());
      if (!changed.isEmpty()) {
        findings
            .error(
                firstDifference(old.spec().get(changed.get(0).key()), changed.get(0)),
                "the spec changes in %s, while the definition keeps its name",
                NameHints.quoted(
                    changed.stream()
                        .flatMap(
                            field -> changedPaths(old.spec().get(field.key()), field, field.key()))
                        .toList()))
            .effect(
                "where the earlier version is installed, the definition turns Unavailable, and"
                    + " every Component that uses it stops reconciling")
            .help(
                "give it a new name, as a new chart version usually does, or annotate it with `"
                    + SKIP
                    + ": \"true\"`")
            .fix(fix(resource.node().get("metadata")));
      }
    }
  }

  /** A new name leaves running clusters alone, so the annotation is only the second choice. */
  private static Fix fix(Node metadata) {
    Node name = metadata.get("name");
    Node annotations = metadata.get("annotations");
    String title = "Add the annotation `" + SKIP + "`";
    String entry = SKIP + ": \"true\"";
    Fix annotating =
        annotations.isMap()
            ? Fix.ofField(title, annotations, Fix.Edit.ADD_WITHIN, entry)
            : Fix.ofField(title, name, Fix.Edit.ADD_BESIDE, "annotations:\n  " + entry);
    Fix raising = Fix.ofValue("Raise the chart's version", name, Fix.Edit.RAISE_CHART_VERSION, "");
    return annotations.get(SKIP).isPresent() ? raising : raising.orElse(annotating);
  }

  /** Returns the fields of a definition's spec that KubeBlocks will not take as an update. */
  public static List<Node> changes(Resource old, Resource updated, Target target) {
    if (!updated.is(ResourceKind.COMPONENT_DEFINITION)
        || !old.is(ResourceKind.COMPONENT_DEFINITION)
        || !old.hasSameIdentity(updated)
        || !isCompared(old, updated)) {
      return List.of();
    }
    boolean strict = target.exact().isPresent() && !target.isExactlyFrom(FIRST_WITH_LATER);
    return keys(old.spec(), updated.spec())
        .filter(key -> !MUTABLE.contains(key) && (strict || !MUTABLE_LATER.contains(key)))
        .filter(key -> !same(old.spec().get(key), updated.spec().get(key)))
        .map(key -> updated.spec().get(key))
        .toList();
  }

  /** A definition that is Unavailable already has nothing to lose, and this may be its repair. */
  private static boolean isCompared(Resource old, Resource updated) {
    Node annotations = updated.node().get("metadata", "annotations");
    boolean hashDropped =
        old.node().get("metadata", "annotations", HASH).hasText()
            && !annotations.get(HASH).hasText();
    return !annotations.get(SKIP).text().equalsIgnoreCase("true")
        && !hashDropped
        && !old.node().get("status", "phase").text().equals("Unavailable");
  }

  /** KubeBlocks hashes its own Go value, in which a default and an absent field are mostly one. */
  private static boolean same(Node old, Node updated) {
    if (old.isMap() || updated.isMap()) {
      return (!old.key().equals("emptyDir") || old.isPresent() == updated.isPresent())
          && keys(old, updated).allMatch(key -> same(old.get(key), updated.get(key)));
    }
    if (old.isList() || updated.isList()) {
      return old.items().size() == updated.items().size() && differingItem(old, updated).isEmpty();
    }
    return old.text().equals(updated.text()) || (isDefault(old) && isDefault(updated));
  }

  private static boolean isDefault(Node scalar) {
    return !scalar.hasText()
        || scalar.text().equals(DEFAULTS.get(scalar.key()))
        || (!scalar.isString() && ZEROS.contains(scalar.text()));
  }

  /** Returns the paths of the values that differ. A list's item goes by its name, if it has one. */
  private static Stream<String> changedPaths(Node old, Node updated, String path) {
    if (same(old, updated)) {
      return Stream.empty();
    }
    if (old.isMap() && updated.isMap()) {
      return keys(old, updated)
          .flatMap(key -> changedPaths(old.get(key), updated.get(key), path + "." + key));
    }
    if (!old.isList() || !updated.isList()) {
      return Stream.of(path);
    }
    List<String> before = old.textsOf("name");
    List<String> after = updated.textsOf("name");
    if (before.equals(after)) {
      return IntStream.range(0, after.size())
          .boxed()
          .flatMap(
              i ->
                  changedPaths(
                      old.items().get(i),
                      updated.items().get(i),
                      path + "[" + (after.get(i).isEmpty() ? i.toString() : after.get(i)) + "]"));
    }
    List<String> names = Stream.concat(after.stream(), before.stream()).distinct().toList();
    List<String> paths =
        names.contains("")
            ? List.of()
            : names.stream()
                .flatMap(
                    name ->
                        changedPaths(
                            named(old, name), named(updated, name), path + "[" + name + "]"))
                .toList();
    return paths.isEmpty() ? Stream.of(path) : paths.stream();
  }

  private static Node named(Node list, String name) {
    return list.each()
        .filter(item -> item.get("name").text().equals(name))
        .findFirst()
        .orElseGet(Node::absent);
  }

  private static Node firstDifference(Node old, Node updated) {
    return keys(old, updated)
        .filter(key -> updated.get(key).isPresent() && !same(old.get(key), updated.get(key)))
        .findFirst()
        .map(key -> firstDifference(old.get(key), updated.get(key)))
        .or(
            () ->
                differingItem(old, updated)
                    .map(i -> firstDifference(old.items().get(i), updated.items().get(i))))
        .orElse(updated);
  }

  private static Optional<Integer> differingItem(Node old, Node updated) {
    return IntStream.range(0, Math.min(old.items().size(), updated.items().size()))
        .filter(i -> !same(old.items().get(i), updated.items().get(i)))
        .boxed()
        .findFirst();
  }

  private static Stream<String> keys(Node old, Node updated) {
    return Stream.concat(updated.fields().stream(), old.fields().stream())
        .map(Node::key)
        .distinct();
  }
}

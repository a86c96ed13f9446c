package io.kbguard.rules.model;

import io.kbguard.rules.tree.Node;
import java.util.List;
import java.util.Optional;

/** An entry of a BackupPolicyTemplate's {@code backupMethods}. */
public record BackupMethod(Resource template, Node node) {
  public static List<BackupMethod> in(Resource template) {
    return template.is(ResourceKind.BACKUP_POLICY_TEMPLATE)
        ? template
            .spec()
            .each("backupMethods")
            .map(node -> new BackupMethod(template, node))
            .toList()
        : List.of();
  }

  /** Returns the methods that run an ActionSet. */
  public static List<BackupMethod> using(Resource actionSet, Addon addon) {
    return addon.all(ResourceKind.BACKUP_POLICY_TEMPLATE).stream()
        .flatMap(template -> in(template).stream())
        .filter(method -> method.node.get("actionSetName").text().equals(actionSet.name()))
        .toList();
  }

  /** Returns the methods that a definition's Components get. */
  public static List<BackupMethod> of(Definition definition) {
    Addon addon = definition.addon();
    return addon.all(ResourceKind.BACKUP_POLICY_TEMPLATE).stream()
        .flatMap(template -> in(template).stream())
        .filter(method -> method.definitions(addon).contains(definition))
        .toList();
  }

  public String name() {
    return node.get("name").text();
  }

  /** A method's own target takes the place of the template's as a whole. */
  public Node target() {
    return node.get("target").or(template.spec().get("target"));
  }

  public List<Node> mounts() {
    return node.get("targetVolumes", "volumeMounts").items();
  }

  public Optional<Resource> actionSet(Addon addon) {
    return addon.named(ResourceKind.ACTION_SET, node.get("actionSetName").text()).stream()
        .findFirst();
  }

  public List<Definition> definitions(Addon addon) {
    return addon.definitions(template.spec().each("compDefs"));
  }
}

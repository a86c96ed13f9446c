package io.kbguard.rules.model;

import io.kbguard.rules.tree.Node;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** One Kubernetes object. */
public record Resource(Node node) {
  /** Returns the objects in some documents, with lists such as {@code kubectl get}'s opened. */
  public static List<Resource> in(List<Node> documents) {
    return documents.stream().flatMap(Resource::open).toList();
  }

  private static Stream<Resource> open(Node node) {
    if (node.isList()
        || (node.get("kind").text().endsWith("List") && !node.get("spec").isPresent())) {
      return node.get("items").or(node).items().stream().flatMap(Resource::open);
    }
    return Stream.of(new Resource(node));
  }

  public String apiVersion() {
    return node.get("apiVersion").text();
  }

  public String kindName() {
    return node.get("kind").text();
  }

  /** Returns the kind, if kbguard knows it and it is in the API version that kbguard reads. */
  public Optional<ResourceKind> kind() {
    Optional<ResourceKind> named = ResourceKind.named(kindName());
    return named.isPresent() && named.get().apiVersion().equals(apiVersion())
        ? named
        : Optional.empty();
  }

  public boolean is(ResourceKind kind) {
    return kindName().equals(kind.toString()) && apiVersion().equals(kind.apiVersion());
  }

  /** Whether this is a definition in the API of KubeBlocks 0.9 and before. */
  public boolean isLegacy() {
    return apiVersion().equals("apps.kubeblocks.io/v1alpha1")
        && ResourceKind.named(kindName()).isPresent();
  }

  /** Returns the kind that was meant, if {@code kind} misspells one of this API version. */
  public Optional<ResourceKind> misspeltKind() {
    if (!apiVersion().contains(".kubeblocks.io/") || ResourceKind.named(kindName()).isPresent()) {
      return Optional.empty();
    }
    String typed = kindName().toLowerCase(Locale.ROOT);
    return Stream.of(ResourceKind.values())
        .filter(kind -> kind.apiVersion().equals(apiVersion()))
        .filter(
            kind ->
                new LevenshteinDistance(2).apply(typed, kind.toString().toLowerCase(Locale.ROOT))
                    >= 0)
        .findFirst();
  }

  /** Whether it is meant to be of a known kind, and {@code kind} or {@code apiVersion} is wrong. */
  public boolean hasWrongKindOrVersion() {
    return misspeltKind().isPresent() || hasWrongApiVersion();
  }

  private boolean hasWrongApiVersion() {
    return kind().isEmpty()
        && !isLegacy()
        && ResourceKind.named(kindName()).isPresent()
        && ((!apiVersion().contains("/") && !isWrittenByUsers())
            || apiVersion().contains("kubeblock"));
  }

  /** Whether this is one of the KubeBlocks objects that the rules judge. */
  public boolean isCheckable() {
    return !kindName().equals(ResourceKind.CONFIG_MAP.toString())
        && (kind().isPresent() || hasWrongKindOrVersion());
  }

  /** Whether it is one that an addon's users write, such as a Cluster. */
  public boolean isWrittenByUsers() {
    return ResourceKind.named(kindName()).filter(ResourceKind::isWrittenByUsers).isPresent();
  }

  public String name() {
    return node.get("metadata").get("name").text();
  }

  public String namespace() {
    return node.get("metadata").get("namespace").text();
  }

  public Node spec() {
    return node.get("spec");
  }

  /** Whether the other object would replace this one in a cluster. */
  public boolean hasSameIdentity(Resource other) {
    return name().equals(other.name())
        && kindName().equals(other.kindName())
        && ((!is(ResourceKind.CONFIG_MAP) && !isWrittenByUsers())
            || namespace().equals(other.namespace()));
  }
}

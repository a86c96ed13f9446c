package io.kbguard.cluster.inject;

import io.kbguard.rules.model.Container;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.Var;
import io.kbguard.rules.pod.ContainerFiles;
import io.kbguard.rules.tree.JsonTrees;
import io.kbguard.rules.tree.Node;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.node.JsonNodeFactory;

/** Where a definition keeps what the join step needs. An annotation overrides each finding. */
public final class DefinitionLayout {
  private static final String PREFIX = "kbguard.io/";

  private final Definition definition;
  private final Container container;
  private final ContainerFiles files;

  DefinitionLayout(Definition definition, Container container) {
    this.definition = definition;
    this.container = container;
    this.files = ContainerFiles.of(definition, container);
  }

  public static Optional<String> annotation(Definition definition, String name) {
    return Optional.of(
            definition.resource().node().get("metadata", "annotations", PREFIX + name).text())
        .filter(text -> !text.isEmpty());
  }

  public Definition definition() {
    return definition;
  }

  public Container container() {
    return container;
  }

  public Optional<String> annotation(String name) {
    return annotation(definition, name);
  }

  /** Whether the container declares each of some ports. */
  public boolean hasPorts(long... numbers) {
    Set<Long> ports =
        container
            .node()
            .each("ports")
            .map(port -> port.get("containerPort").integer().orElse(0))
            .collect(Collectors.toSet());
    return Arrays.stream(numbers).allMatch(ports::contains);
  }

  boolean sets(String variable) {
    return files.environment().containsKey(variable);
  }

  /** Returns the path in the first of some variables that holds a constant one. */
  public Optional<String> pathIn(String... variables) {
    return Arrays.stream(variables)
        .map(name -> files.environment().getOrDefault(name, ""))
        .filter(value -> value.matches("/[^$]*"))
        .map(ContainerFiles::normalise)
        .findFirst();
  }

  /** Returns the path in an annotation, or else the one that was found. */
  public String path(String annotation, Optional<String> found, String what)
      throws InjectionException {
    String path =
        annotation(annotation)
            .or(() -> found)
            .orElseThrow(
                () ->
                    new InjectionException(
                        what
                            + " is not evident; give its path in the annotation "
                            + PREFIX
                            + annotation));
    if (!path.matches("/[\\w./@+-]*") || mountOf(ContainerFiles.normalise(path)).isEmpty()) {
      throw new InjectionException(
          what
              + ", `"
              + path
              + "`, is not a plain path in a volume of the container `"
              + container.name()
              + "`; see the annotation "
              + PREFIX
              + annotation);
    }
    return ContainerFiles.normalise(path);
  }

  /** Returns the innermost mount that holds a path. */
  public Optional<Node> mountOf(String path) {
    return container.mounts().stream()
        .filter(mount -> (path + "/").startsWith(pathOf(mount) + "/"))
        .max(Comparator.comparing(mount -> pathOf(mount).length()));
  }

  public static String pathOf(Node mount) {
    return ContainerFiles.normalise(mount.get("mountPath").text());
  }

  /** Whether a mount can be one of the Cluster's volume claims. */
  public boolean isPersistent(Node mount) {
    String volume = mount.get("name").text();
    return !mount.get("readOnly").isTrue()
        && definition.templates().stream().noneMatch(template -> template.volume().equals(volume))
        && !definition.spec().get("tls", "volumeName").text().equals(volume)
        && definition
            .spec()
            .each("runtime", "volumes")
            .noneMatch(
                each ->
                    each.get("name").text().equals(volume)
                        && !each.get("persistentVolumeClaim").isPresent()
                        && !each.get("hostPath").isPresent());
  }

  public void requirePersistent(String path) throws InjectionException {
    if (mountOf(path).filter(this::isPersistent).isEmpty()) {
      throw new InjectionException(
          "`"
              + path
              + "` is not on a persistent volume, so a member would forget its data and its peers");
    }
  }

  /** Returns the variable that lists the DNS names of the Component's own pods. */
  public String peersVariable() throws InjectionException {
    Optional<String> chosen = annotation("peers-var");
    return definition.vars().stream()
        .filter(each -> chosen.map(each.name()::equals).orElseGet(() -> listsOwnPods(each)))
        .map(Var::name)
        .filter(DefinitionLayout::isShellName)
        .findFirst()
        .orElseThrow(
            () ->
                new InjectionException(
                    "no variable lists the pods; add one with `componentVarRef.podFQDNs`, or name"
                        + " it in the annotation "
                        + PREFIX
                        + "peers-var"));
  }

  private boolean listsOwnPods(Var variable) {
    return variable.comesFrom("componentVarRef")
        && variable.source().get("podFQDNs").hasText()
        && !variable.node().get("expression").hasText()
        && definition.referents(variable).equals(List.of(definition));
  }

  /** Returns the first variable that takes a given field from a given source. */
  public Optional<Var> variable(String source, String field) {
    return definition.vars().stream()
        .filter(
            each ->
                each.comesFrom(source)
                    && each.source().get(field).hasText()
                    && isShellName(each.name()))
        .findFirst();
  }

  static boolean isShellName(String name) {
    return name.matches("[A-Za-z_]\\w*");
  }

  /** Returns the paths of the CA, the certificate and the key, or nothing without {@code tls}. */
  public List<String> tlsFiles() {
    Node tls = definition.spec().get("tls");
    List<String> names =
        Stream.of("caFile", "certFile", "keyFile").map(field -> tls.get(field).text()).toList();
    return names.contains("")
        ? List.of()
        : names.stream()
            .map(name -> ContainerFiles.normalise(tls.get("mountPath").text()) + "/" + name)
            .toList();
  }

  /**
   * Makes the init container, with the engine's data and config. It gets no scripts and no scratch
   * volumes, which may cover folders such as /bin that its own image needs.
   */
  public StepContainer step(String engine, String image, String... paths)
      throws InjectionException {
    StepContainer step =
        StepContainer.beside(
            JsonTrees.toJson(container.node()),
            JsonTrees.toJson(definition.spec().get("runtime")),
            image,
            annotation("run-as-user").orElse(""));
    List<String> configs =
        definition.spec().each("configs").map(config -> config.get("volumeName").text()).toList();
    List<Node> needed = Arrays.stream(paths).flatMap(path -> mountOf(path).stream()).toList();
    for (Node mount : container.mounts()) {
      if (mount.get("subPathExpr").hasText() && isPersistent(mount)) {
        throw new InjectionException(
            "the mount of `"
                + mount.get("name").text()
                + "` uses `subPathExpr`, which the join step cannot follow");
      }
      if (isPersistent(mount)
          || configs.contains(mount.get("name").text())
          || needed.contains(mount)) {
        step.mount(JsonTrees.toJson(mount));
      }
    }
    step.mount(
        JsonNodeFactory.instance
            .objectNode()
            .put("name", InjectionMetadata.PERMIT_VOLUME)
            .put("mountPath", InjectionMetadata.PERMIT_FOLDER)
            .put("readOnly", true));
    return step.with("--engine", engine)
        .with("--peers-var", peersVariable())
        .with("--tls-files", String.join(",", tlsFiles()));
  }
}

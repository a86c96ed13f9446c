package io.kbguard.rules.reference;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.NameHints;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.ComponentRelease;
import io.kbguard.rules.model.Container;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.LifecycleAction;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.model.SemVer;
import io.kbguard.rules.pod.Job;
import io.kbguard.rules.tree.Node;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A container that gets no image for a service version which its definition offers. */
public final class MissingImage implements Rule {
  private static final String EFFECT =
      "KubeBlocks reports \"no matched image found\", and creates no pod";

  // An empty part, or what a template prints for a value that is not set.
  private static final Pattern MALFORMED =
      Pattern.compile("^[/:@]|[/:@]$|/[/:@]|:[/:@]|<nil>|<no value>|%!|\\S\\s+\\S");

  @Override
  public String id() {
    return "missing-image";
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    addon
        .definition(resource)
        .ifPresent(
            definition -> {
              checkContainers(definition, findings);
              checkActions(definition, findings);
            });
    imagesIn(resource, addon)
        .filter(image -> MALFORMED.matcher(image.text()).find())
        .forEach(
            image ->
                findings
                    .error(image, "`%s` is not the name of an image", image.text())
                    .effect(
                        "the kubelet reports \"InvalidImageName\", and the container never starts")
                    .help(
                        "a part of it is empty: check the names of the values that it is made of"));
    boolean mapped =
        resource.spec().each("componentInfos").anyMatch(info -> info.get("imageMappings").isList());
    Job.in(resource, addon).stream()
        .map(Job::entry)
        .filter(
            job ->
                !mapped
                    && (job.node().get("image").isString() || job.node().get("name").hasText())
                    && !job.node().get("image").hasText())
        .forEach(
            job ->
                findings
                    .error(
                        job.node().get("image").or(job.node().get("name")),
                        "%s has no image",
                        job.title())
                    .effect("the API server rejects the job's pod")
                    .help("set `image`"));
  }

  private static Stream<Node> imagesIn(Resource resource, Addon addon) {
    return Stream.of(
            addon.releases(resource).stream().flatMap(release -> release.images().stream()),
            addon.definition(resource).stream()
                .flatMap(each -> each.allContainers().stream())
                .map(each -> each.node().get("image")),
            LifecycleAction.in(resource).stream().map(action -> action.exec().get("image")),
            Job.in(resource, addon).stream().map(job -> job.entry().node().get("image")))
        .flatMap(images -> images);
  }

  /** Where some versions give the actions an image, the others have most likely forgotten to. */
  private static void checkActions(Definition definition, FindingCollector findings) {
    List<LifecycleAction> actions =
        definition.actions().stream().filter(action -> action.exec().isMap()).toList();
    if (actions.stream().anyMatch(action -> action.exec().get("image").hasText())) {
      return;
    }
    List<String> lacking =
        definition.serviceVersions().stream()
            .filter(
                version ->
                    actions.stream()
                        .noneMatch(
                            action ->
                                definition
                                    .images(version)
                                    .getOrDefault(Definition.imageKey(action.name()), Node.absent())
                                    .hasText()))
            .toList();
    List<String> meant =
        lacking.stream().filter(version -> isMeantFor(definition, version)).toList();
    if (!meant.isEmpty() && lacking.size() < definition.serviceVersions().size()) {
      findings
          .warning(
              actions.get(0).node(),
              "`%s` and the other actions have no image for the service version %s, while other"
                  + " versions give them one",
              actions.get(0).name(),
              NameHints.quoted(meant))
          .effect(
              "they run in KubeBlocks' tools image, which has neither bash nor the engine's"
                  + " programs")
          .help("add an action's name to that release's `images`")
          .related(definition.releases().stream().map(ComponentRelease::owner).distinct().toList());
    }
  }

  private static void checkContainers(Definition definition, FindingCollector findings) {
    for (Container container : definition.allContainers()) {
      if (container.name().equals(Container.JOIN_STEP)) {
        continue;
      }
      if (!definition.releases().isEmpty()) {
        checkVersions(definition, container, findings);
      } else if (!container.node().get("image").hasText()) {
        findings
            .error(
                container.node().get("name"),
                "the container `%s` has no image, and no release covers the definition",
                container.name())
            .effect("its pods cannot be created")
            .help(
                "set `image`, or name the definition in a ComponentVersion's `compatibilityRules`")
            .unlessSupplied(ResourceKind.COMPONENT_VERSION);
      }
    }
  }

  private static void checkVersions(
      Definition definition, Container container, FindingCollector findings) {
    List<String> failing =
        definition.serviceVersions().stream()
            .filter(version -> !hasImage(definition, container, version))
            .toList();
    if (failing.isEmpty()) {
      return;
    }
    List<String> meant =
        failing.stream().filter(version -> isMeantFor(definition, version)).toList();
    boolean hasOwnImage = container.node().get("image").hasText();
    FindingCollector.Draft finding =
        findings
            .error(
                container.node().get("name"),
                "the container `%s` has no image for the service version %s",
                container.name(),
                NameHints.quoted(meant.isEmpty() ? failing : meant))
            .effect(
                meant.isEmpty()
                    ? "for a Cluster that gets that version, which is a sibling's, " + EFFECT
                    : EFFECT)
            .help(
                meant.isEmpty()
                    ? "narrow the pattern that ties that release to this definition"
                    : "add `"
                        + container.name()
                        + "` to the release's `images`"
                        + (hasOwnImage
                            ? "; the definition's own image counts only for its own"
                                + " `serviceVersion`"
                            : ""))
            .atMost(meant.isEmpty() ? Severity.WARNING : Severity.ERROR)
            .related(
                definition.releases().stream().map(ComponentRelease::owner).distinct().toList());
    finding.unlessSupplied(ResourceKind.COMPONENT_VERSION);
  }

  private static boolean hasImage(Definition definition, Container container, String version) {
    if (definition.images(version).getOrDefault(container.name(), Node.absent()).hasText()) {
      return true;
    }
    Optional<SemVer> own = SemVer.parse(definition.spec().get("serviceVersion").text());
    return container.node().get("image").hasText()
        && SemVer.parse(version)
            .filter(wanted -> own.filter(wanted::accepts).isPresent())
            .isPresent();
  }

  /**
   * A version is a sibling's if its releases fit another definition, while this one has its own.
   */
  private static boolean isMeantFor(Definition definition, String version) {
    List<ComponentRelease> offering =
        definition.releases().stream().filter(release -> release.offers(version)).toList();
    return offering.stream().anyMatch(release -> release.fits(definition))
        || definition.releases().stream().noneMatch(release -> release.fits(definition))
        || offering.stream()
            .noneMatch(release -> release.definitions().stream().anyMatch(release::fits));
  }
}

package io.kbguard.rules.reference;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.NameHints;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.ComponentRelease;
import io.kbguard.rules.model.Container;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.model.SemVer;
import io.kbguard.rules.tree.Node;
import java.util.List;
import java.util.Optional;

/** A container that gets no image for a service version which its definition offers. */
public final class MissingImage implements Rule.OfDefinitions {
  private static final String EFFECT =
      "KubeBlocks reports \"no matched image found\", and creates no pod";

  @Override
  public String id() {
    return "missing-image";
  }

  @Override
  public void check(Definition definition, FindingCollector findings) {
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

package io.kbguard.rules.reference;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Fix;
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
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** A release's image under a key that is neither a container nor an action. */
public final class UnknownImageKey implements Rule {
  @Override
  public String id() {
    return "unknown-image-key";
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    List<ComponentRelease> releases = addon.releases(resource);
    if (releases.isEmpty()) {
      return;
    }
    // Charts often write one list of images for all the definitions of a ComponentVersion.
    List<String> known =
        Stream.of(
                releases.stream()
                    .flatMap(release -> release.definitions().stream())
                    .flatMap(each -> each.allContainers().stream())
                    .map(Container::name),
                addon.all(ResourceKind.SIDECAR_DEFINITION).stream()
                    .flatMap(each -> each.spec().each("containers"))
                    .map(each -> each.get("name").text()),
                LifecycleAction.NAMES.stream())
            .flatMap(Function.identity())
            .distinct()
            .toList();
    for (ComponentRelease release : releases) {
      for (Node image : release.definitions().isEmpty() ? List.<Node>of() : release.images()) {
        String key = image.key();
        boolean used =
            known.stream()
                .anyMatch(name -> Definition.imageKey(name).equals(Definition.imageKey(key)));
        if (used || key.equals(Container.JOIN_STEP)) {
          continue;
        }
        Optional<String> meant =
            NameHints.closest(key, known)
                .filter(name -> !release.node().get("images", name).isPresent());
        boolean switchedOff = meant.isEmpty() && addon.surroundings().templateNames().contains(key);
        if (!switchedOff) {
          findings
              .add(
                  Severity.WARNING,
                  Place.key(image),
                  "the image key `%s` is neither a container nor an action",
                  key)
              .effect("the image is ignored")
              .help(
                  meant
                      .map(name -> "did you mean `" + name + "`?")
                      .orElse("use a container's or an action's name, or remove the entry"))
              .fix(
                  meant
                      .flatMap(any -> NameHints.onlyNear(key, known))
                      .map(name -> Fix.renaming(image, name)));
        }
      }
    }
  }
}

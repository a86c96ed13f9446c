package io.kbguard.rules.reference;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.NameHints;
import io.kbguard.rules.Rule;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.ComponentRelease;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.SemVer;
import io.kbguard.rules.tree.Node;
import java.util.List;

/** A service version that is not a semantic version, or that no release offers. */
public final class VersionMismatch implements Rule {
  @Override
  public String id() {
    return "version-mismatch";
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    addon
        .releases(resource)
        .forEach(release -> isWellFormed(release.node().get("serviceVersion"), resource, findings));
    addon.definition(resource).ifPresent(definition -> checkOffered(definition, findings));
  }

  private static void checkOffered(Definition definition, FindingCollector findings) {
    Node version = definition.spec().get("serviceVersion");
    List<ComponentRelease> releases = definition.releases();
    if (!isWellFormed(version, definition.resource(), findings)
        || releases.isEmpty()
        || releases.stream().anyMatch(release -> release.offers(version.text()))) {
      return;
    }
    findings
        .warning(
            version,
            "`serviceVersion` is `%s`, which none of the definition's releases offers",
            version.text())
        .effect("a Cluster that asks for this version gets none of the releases' images")
        .help("use one of " + NameHints.quoted(definition.serviceVersions()) + ", or add a release")
        .related(releases.stream().map(ComponentRelease::owner).distinct().toList());
  }

  private static boolean isWellFormed(Node version, Resource holder, FindingCollector findings) {
    boolean parses = SemVer.parse(version.text()).isPresent();
    if (version.hasText() && !parses) {
      findings
          .error(version, "the service version `%s` is not a semantic version", version.text())
          .effect("the " + holder.kindName() + " stays Unavailable")
          .help(
              "write three numbers without leading zeros, such as `1.4.0`; a leading `v` and a"
                  + " `-tag` are allowed");
    }
    return parses;
  }
}

package io.kbguard.rules.backup;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.NameHints;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.BackupMethod;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.NamePattern;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.pod.Job;
import io.kbguard.rules.tree.Node;
import java.util.List;
import java.util.Optional;

/** A mapping from service versions that leaves out a version which the addon offers. */
public final class UnmappedVersion implements Rule {
  @Override
  public String id() {
    return "unmapped-version";
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    for (BackupMethod method : BackupMethod.in(resource)) {
      method
          .node()
          .each("env")
          .filter(
              env ->
                  !env.get("value").isPresent() && env.get("valueFrom", "versionMapping").isList())
          .forEach(env -> checkMethod(method, env, addon, findings));
    }
    if (resource.is(ResourceKind.OPS_DEFINITION)) {
      resource
          .spec()
          .each("componentInfos")
          .filter(info -> info.get("imageMappings").isList())
          .forEach(info -> checkOperation(resource, info, addon, findings));
    }
  }

  private static List<String> unmapped(Node mappings, List<Definition> definitions) {
    List<NamePattern> patterns =
        mappings
            .each()
            .flatMap(each -> each.each("serviceVersions"))
            .map(each -> new NamePattern(each.text()))
            .toList();
    return definitions.stream()
        .flatMap(each -> each.offeredVersions().stream())
        .distinct()
        .filter(version -> patterns.stream().noneMatch(pattern -> pattern.matches(version)))
        .toList();
  }

  private static void checkMethod(
      BackupMethod method, Node env, Addon addon, FindingCollector findings) {
    String name = env.get("name").text();
    Node mappings = env.get("valueFrom", "versionMapping");
    Optional<Resource> actionSet = method.actionSet(addon);
    Optional<String> fallback =
        actionSet.stream()
            .flatMap(each -> each.spec().each("env"))
            .filter(each -> each.get("name").text().equals(name) && each.get("value").hasText())
            .map(each -> each.get("value").text())
            .findFirst();
    List<String> missing =
        unmapped(mappings, method.definitions(addon)).stream()
            .filter(
                version ->
                    fallback.isEmpty() || isMeantForAnother(fallback.get(), version, mappings))
            .toList();
    if (missing.isEmpty()) {
      return;
    }
    boolean inImage =
        fallback.isEmpty()
            && actionSet.stream()
                .flatMap(each -> Job.in(each, addon).stream())
                .anyMatch(
                    job -> job.entry().node().get("image").text().contains("$(" + name + ")"));
    findings
        .error(
            env.get("name"),
            "the `versionMapping` of `%s` in the backup method `%s` leaves out the service version"
                + " %s",
            name,
            method.name(),
            NameHints.quoted(missing))
        .atMost(inImage ? Severity.ERROR : Severity.WARNING)
        .effect(
            inImage
                ? "the job's image keeps the text `$(" + name + ")`, so the backup never starts"
                : fallback.isPresent()
                    ? "the job gets the ActionSet's value, which is meant for another version"
                    : "the job runs without the variable")
        .help("add an entry for it; a prefix such as `8.0` covers several versions");
  }

  /**
   * A default serves the versions that are left out, unless the mapping gives it to another major.
   */
  private static boolean isMeantForAnother(String fallback, String version, Node mappings) {
    List<String> majors =
        mappings
            .each()
            .filter(each -> each.get("mappedValue").text().equals(fallback))
            .flatMap(each -> each.each("serviceVersions"))
            .map(each -> major(each.text()))
            .toList();
    return !majors.isEmpty() && !majors.contains(major(version));
  }

  private static String major(String version) {
    return version.replaceFirst("(?s)^\\D*+(\\d*+).*", "$1");
  }

  private static void checkOperation(
      Resource operation, Node info, Addon addon, FindingCollector findings) {
    // Unlike a backup method's, these versions are no patterns.
    List<String> mapped =
        info.each("imageMappings")
            .flatMap(each -> each.each("serviceVersions"))
            .map(Node::text)
            .toList();
    List<String> missing =
        addon.definitions(info.get("componentDefinitionName")).stream()
            .flatMap(each -> each.offeredVersions().stream())
            .distinct()
            .filter(version -> !mapped.contains(version))
            .toList();
    boolean needed =
        operation
            .spec()
            .each("actions")
            .flatMap(action -> action.each("workload", "podSpec", "containers"))
            .anyMatch(container -> !container.get("image").hasText());
    if (needed && !missing.isEmpty()) {
      findings
          .error(
              info.get("imageMappings"),
              "`imageMappings` leaves out the service version %s",
              NameHints.quoted(missing))
          .effect("a container of the operation gets no image")
          .help("add an entry for it, or give the container an `image` of its own");
    }
  }
}

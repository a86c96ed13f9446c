package io.kbguard.rules.reference;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.NameHints;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.BuiltInVariables;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.OpsDefinition;
import io.kbguard.rules.pod.ContainerContext;
import io.kbguard.rules.pod.Job;
import io.kbguard.rules.tree.Node;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Checks the names by which the parts of an ActionSet or an OpsDefinition refer to each other. */
final class JobReferences {
  private static final String FAILS = "every request of this operation fails";

  private JobReferences() {}

  static void checkActionSet(Node spec, FindingCollector findings) {
    checkParameters(
            Stream.concat(
                spec.each("backup", "withParameters"), spec.each("restore", "withParameters")),
            spec,
            findings)
        .forEach(finding -> finding.effect("the ActionSet stays Unavailable, so its backups fail"));
  }

  private static List<FindingCollector.Draft> checkParameters(
      Stream<Node> names, Node spec, FindingCollector findings) {
    List<String> declared =
        spec.get("parametersSchema", "openAPIV3Schema", "properties").fields().stream()
            .map(Node::key)
            .toList();
    return names
        .flatMap(
            name ->
                DanglingReference.require(
                    name,
                    declared,
                    "the parameter `" + name.text() + "` is not declared in `parametersSchema`",
                    findings)
                    .stream())
        .toList();
  }

  static void checkOperation(OpsDefinition operation, FindingCollector findings) {
    Node spec = operation.spec();
    checkParameters(
            Stream.concat(
                spec.each("actions").flatMap(action -> action.each("parameters")),
                operation.schema().each("required")),
            spec,
            findings)
        .forEach(
            finding ->
                finding
                    .atMost(Severity.WARNING)
                    .effect("nothing tells a user to pass it, and its value is not validated"));
    List<String> extractors = spec.get("podInfoExtractors").textsOf("name");
    spec.each("actions")
        .flatMap(action -> Stream.of(action.get("workload"), action.get("exec")))
        .map(each -> each.get("podInfoExtractorName"))
        .forEach(
            name ->
                DanglingReference.require(
                        name,
                        extractors,
                        "the podInfoExtractor `" + name.text() + "` is not declared",
                        findings)
                    .ifPresent(finding -> finding.effect(FAILS)));
    boolean readsService =
        Job.in(operation.resource(), operation.addon()).stream()
            .flatMap(job -> job.entry().commandLine().stream())
            .anyMatch(word -> word.text().contains("KB_COMP_SVC_"));
    for (Node info : spec.get("componentInfos").items()) {
      List<Definition> covered = operation.addon().definitions(info.get("componentDefinitionName"));
      requireIn(
              info.get("accountName"),
              "account",
              covered,
              each -> each.names("systemAccounts"),
              findings)
          .ifPresent(
              finding ->
                  finding.effect("the operation's pod waits for a Secret that is never created"));
      requireIn(
              readsService ? info.get("serviceName") : Node.absent(),
              "service",
              covered,
              each -> each.names("services"),
              findings)
          .ifPresent(
              finding ->
                  finding
                      .atMost(Severity.WARNING)
                      .effect("`KB_COMP_SVC_NAME` and the ports' variables stay unset"));
    }
    spec.each("podInfoExtractors")
        .flatMap(each -> each.each("env"))
        .filter(env -> !env.get("optional").isTrue())
        .forEach(
            env ->
                checkExtracted(env.get("valueFrom", "envRef"), operation.definitions(), findings));
  }

  private static void checkExtracted(
      Node reference, List<Definition> targets, FindingCollector findings) {
    String container = reference.get("targetContainerName").text();
    List<ContainerContext> contexts =
        targets.stream()
            .flatMap(
                each ->
                    each.containerOrFirst(container).stream()
                        .map(found -> ContainerContext.of(each, found)))
            .toList();
    Node name = reference.get("envName");
    if (!contexts.isEmpty()
        && isNotFromCluster(name.text(), targets)
        && contexts.stream().noneMatch(ContainerContext::openEnvironment)) {
      DanglingReference.require(
              name,
              contexts.stream()
                  .flatMap(each -> each.environment().keySet().stream())
                  .sorted()
                  .toList(),
              "the operation takes `"
                  + name.text()
                  + "` from a container that has no such variable",
              findings)
          .ifPresent(
              finding ->
                  finding.atMost(Severity.WARNING).effect("unless the Cluster sets it, " + FAILS));
    }
  }

  /**
   * A Cluster may set any variable, but hardly one that names its pod, or is like the addon's own.
   */
  private static boolean isNotFromCluster(String variable, List<Definition> targets) {
    return variable.startsWith("KB_")
        || BuiltInVariables.describesThePod(variable)
        || targets.get(0).addon().definitions().stream()
            .anyMatch(
                each ->
                    each.declares(variable)
                        || NameHints.closest(variable, each.names("vars")).isPresent());
  }

  private static Optional<FindingCollector.Draft> requireIn(
      Node name,
      String what,
      List<Definition> owners,
      Function<Definition, List<String>> names,
      FindingCollector findings) {
    return owners.isEmpty()
        ? Optional.empty()
        : DanglingReference.require(
            name,
            owners.stream().flatMap(each -> names.apply(each).stream()).toList(),
            "the "
                + what
                + " `"
                + name.text()
                + "` is not declared by "
                + NameHints.quoted(owners.stream().map(Definition::name).toList()),
            findings);
  }
}

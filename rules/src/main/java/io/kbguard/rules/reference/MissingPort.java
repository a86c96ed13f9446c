package io.kbguard.rules.reference;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.BackupMethod;
import io.kbguard.rules.model.Container;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.LifecycleAction;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.Var;
import io.kbguard.rules.tree.Node;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A port's name that nothing declares. */
public final class MissingPort implements Rule {

  @Override
  public String id() {
    return "missing-port";
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    addon.definition(resource).ifPresent(definition -> checkDefinition(definition, findings));
    for (BackupMethod method : BackupMethod.in(resource)) {
      Node port = method.target().get("containerPort");
      List<Container> containers =
          method.definitions(addon).stream()
              .flatMap(each -> each.container(port.get("containerName").text()).stream())
              .toList();
      if (!containers.isEmpty()) {
        require(
                port.get("portName"),
                containers.stream().flatMap(each -> each.portNames().stream()).toList(),
                "the backup target",
                findings)
            .ifPresent(finding -> finding.effect("the backup's job cannot be built"));
      }
    }
  }

  private static void checkDefinition(Definition definition, FindingCollector findings) {
    Node spec = definition.spec();
    List<String> ports = definition.portNames();
    for (Node service : spec.get("services").items()) {
      for (Node port : service.get("spec", "ports").items()) {
        if (isMissing(port.get("targetPort"), ports)) {
          report(
                  port.get("targetPort"),
                  ports,
                  "the service `" + service.get("name").text() + "`",
                  findings)
              .effect("the service has no endpoint on that port");
        }
      }
    }
    definition.allContainers().forEach(container -> checkHandlers(container, findings));
    for (Node entry : spec.get("hostNetwork", "containerPorts").items()) {
      for (Container container :
          definition.container(entry.get("container").text()).stream().toList()) {
        entry
            .each("ports")
            .flatMap(
                port -> require(port, container.portNames(), "`hostNetwork`", findings).stream())
            .forEach(finding -> finding.effect("the definition stays Unavailable"));
      }
    }
    for (LifecycleAction action : definition.actions()) {
      Node port = action.node().get("http", "port").or(action.node().get("grpc", "port"));
      if (isMissing(port, ports)) {
        report(port, ports, "`" + action.name() + "`", findings)
            .effect("the action has no port to call");
      }
    }
    String exporter = spec.get("exporter", "containerName").text();
    if (exporter.isEmpty() || definition.container(exporter).isPresent()) {
      require(spec.get("exporter", "scrapePort"), ports, "`exporter`", findings)
          .ifPresent(
              finding ->
                  finding.atMost(Severity.WARNING).effect("no metrics are scraped from that port"));
    }
    for (Var variable : definition.vars()) {
      if (variable.comesFrom("serviceVarRef") || variable.comesFrom("hostNetworkVarRef")) {
        checkVar(definition, variable, findings);
      }
    }
  }

  private static void checkHandlers(Container container, FindingCollector findings) {
    for (Node handler :
        Stream.concat(container.probes().stream(), container.hooks().stream()).toList()) {
      Node port = handler.get("httpGet", "port").or(handler.get("tcpSocket", "port"));
      if (port.hasText() && isMissing(port, container.portNames())) {
        report(
                port,
                container.portNames(),
                "the " + handler.key() + " of `" + container.name() + "`",
                findings)
            .effect(
                "the kubelet looks for the name in this container alone, so the check never"
                    + " passes");
      }
    }
  }

  private static void checkVar(Definition definition, Var variable, FindingCollector findings) {
    Node source = variable.source();
    List<Definition> referents = definition.referents(variable);
    String user = "`" + variable.name() + "`";
    if (variable.comesFrom("serviceVarRef") && !referents.isEmpty()) {
      Node port = source.get("port");
      servicePorts(referents, source.get("name").text())
          .flatMap(names -> require(port.get("name"), names, user, findings))
          .ifPresent(
              finding ->
                  describeUnset(
                          finding, port.get("option").text().equals("Optional"), Severity.WARNING)
                      .atMost(variable.isOptional() ? Severity.WARNING : Severity.ERROR));
    }
    if (variable.comesFrom("hostNetworkVarRef")) {
      Node port = source.get("container", "port");
      List<Container> containers =
          referents.stream()
              .flatMap(
                  each ->
                      each
                          .container(source.get("container", "name").text())
                          .map(List::of)
                          .orElse(List.of())
                          .stream())
              .toList();
      if (!containers.isEmpty()) {
        // Such a variable is unset on the pod network anyway, so its readers must cope.
        require(
                port.get("name"),
                containers.stream().map(Container::portNames).flatMap(List::stream).toList(),
                user,
                findings)
            .ifPresent(finding -> describeUnset(finding, variable.tolerates(port), Severity.NOTE));
      }
    }
  }

  private static FindingCollector.Draft describeUnset(
      FindingCollector.Draft finding, boolean optional, Severity ifOptional) {
    return optional
        ? finding.atMost(ifOptional).effect("the variable stays unset")
        : finding.effect("the variable cannot be resolved, so the Component is never built");
  }

  /** Returns the port names of a service, unless no such service is declared. */
  private static Optional<List<String>> servicePorts(List<Definition> owners, String service) {
    if (service.equals("headless")) {
      return Optional.of(owners.stream().map(Definition::portNames).flatMap(List::stream).toList());
    }
    List<Node> services =
        owners.stream()
            .flatMap(owner -> owner.spec().each("services"))
            .filter(each -> each.get("name").text().equals(service))
            .toList();
    return services.isEmpty()
        ? Optional.empty()
        : Optional.of(
            services.stream()
                .flatMap(each -> each.each("spec", "ports"))
                .map(port -> port.get("name").text())
                .toList());
  }

  private static Optional<FindingCollector.Draft> require(
      Node port, List<String> declared, String user, FindingCollector findings) {
    return isMissing(port, declared)
        ? Optional.of(report(port, declared, user, findings))
        : Optional.empty();
  }

  private static boolean isMissing(Node port, List<String> declared) {
    return port.hasText()
        && port.integer().orElse(-1) < 0
        && !declared.contains(port.text())
        && !port.text().chars().allMatch(digit -> digit >= '0' && digit <= '9');
  }

  private static FindingCollector.Draft report(
      Node port, List<String> declared, String user, FindingCollector findings) {
    return findings
        .error(port, "%s names the port `%s`, which is not declared", user, port.text())
        .suggest(port, declared, "declare the port");
  }
}

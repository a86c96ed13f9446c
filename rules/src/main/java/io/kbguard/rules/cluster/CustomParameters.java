package io.kbguard.rules.cluster;

import io.kbguard.rules.NameHints;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.OpsDefinition;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.tree.Node;
import java.util.List;

/** Compares the parameters of a custom request with the schema of its OpsDefinition. */
final class CustomParameters {
  private static final String FAILS = "the request fails";

  private CustomParameters() {}

  static Mismatches check(Node custom, Addon addon) {
    return addon.named(ResourceKind.OPS_DEFINITION, custom.get("opsDefinitionName").text()).stream()
        .map(each -> against(new OpsDefinition(each, addon), custom))
        .reduce(Mismatches::sharedWith)
        .orElseGet(Mismatches::new);
  }

  private static Mismatches against(OpsDefinition operation, Node custom) {
    Mismatches found = new Mismatches();
    String owner = "the OpsDefinition `" + operation.resource().name() + "`";
    for (Node component : custom.get("components").items()) {
      List<String> given = component.get("parameters").textsOf("name");
      Node.texts(operation.schema().get("required").items()).stream()
          .filter(name -> !given.contains(name))
          .forEach(
              name ->
                  found.add(
                      Severity.ERROR,
                      component.get("componentName"),
                      owner + " requires the parameter `" + name + "`",
                      FAILS,
                      "add it to `parameters`"));
      for (Node parameter : component.get("parameters").items()) {
        Node name = parameter.get("name");
        found.require(
            Severity.WARNING,
            name,
            "parameter",
            owner,
            operation.parameters(),
            "it becomes a variable that the operation is not known to read");
        List<String> allowed =
            Node.texts(operation.schema().get("properties", name.text(), "enum").items());
        if (!allowed.isEmpty()
            && parameter.get("value").hasText()
            && !allowed.contains(parameter.get("value").text())) {
          found.add(
              Severity.ERROR,
              name,
              "the value of `" + name.text() + "` is not one that " + owner + " allows",
              FAILS,
              "use one of " + NameHints.quoted(allowed));
        }
      }
    }
    return found;
  }
}

package io.kbguard.rules.reference;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Fix;
import io.kbguard.rules.NameHints;
import io.kbguard.rules.Rule;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.FileTemplate;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.tree.Node;
import java.util.List;

/** A config or a script whose ConfigMap the addon does not render. */
public final class MissingTemplate implements Rule {
  @Override
  public String id() {
    return "missing-template";
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    for (FileTemplate template : FileTemplate.in(resource)) {
      Node name = template.template();
      if (!name.hasText() || template.configMap(addon).isPresent()) {
        continue;
      }
      List<Resource> maps = addon.all(ResourceKind.CONFIG_MAP);
      String help =
          maps.stream()
              .filter(map -> map.name().equals(name.text()))
              .findFirst()
              .map(
                  map ->
                      "it is in the namespace `" + map.namespace() + "`: set `namespace` to that")
              .orElseGet(
                  () ->
                      NameHints.suggest(
                          name.text(),
                          maps.stream().map(Resource::name).toList(),
                          "add the ConfigMap"));
      findings
          .error(
              name,
              "`%s` names the ConfigMap `%s`, which does not exist",
              template.name(),
              name.text())
          .effect("the definition stays Unavailable")
          .help(help)
          .fix(Fix.reference(name, maps.stream().map(Resource::name).toList()))
          .unlessSupplied(ResourceKind.CONFIG_MAP);
    }
    if (resource.is(ResourceKind.PARAMETERS_DEFINITION)) {
      resource
          .spec()
          .get("reloadAction")
          .fields()
          .forEach(trigger -> checkReload(trigger, addon, findings));
    }
  }

  private static void checkReload(Node trigger, Addon addon, FindingCollector findings) {
    Node name = trigger.get("scriptConfig").or(trigger).get("scriptConfigMapRef");
    // A cluster's ConfigMaps are read only for the definitions that name them.
    boolean rendered = name.span().line() > 0;
    if (name.hasText() && rendered && addon.named(ResourceKind.CONFIG_MAP, name.text()).isEmpty()) {
      findings
          .error(
              name,
              "`%s` names the ConfigMap `%s`, which does not exist",
              trigger.key(),
              name.text())
          .effect("the reload has no script, so the Component gets no pods or a reconfigure fails")
          .suggest(
              name,
              addon.all(ResourceKind.CONFIG_MAP).stream().map(Resource::name).toList(),
              "add the ConfigMap")
          .unlessSupplied(ResourceKind.CONFIG_MAP);
    }
  }
}

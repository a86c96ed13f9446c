package io.kbguard.rules.pod;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.util.Optional;

/** Helps a rule to report a place that lies in a script. */
public final class ScriptFindings {
  private ScriptFindings() {}

  /** Records a finding that the object which holds the script could cure, too. */
  public static FindingCollector.Draft at(
      FindingCollector findings,
      Severity severity,
      Place place,
      String format,
      Object... arguments) {
    return findings
        .add(severity, place, format, arguments)
        .related(configMapOf(place).stream().toList());
  }

  /** Names the script that a place lies in, and its caller, as the subject of a sentence. */
  public static String script(EntryPoint entry, Place place) {
    return configMapOf(place).isEmpty()
        ? entry.title()
        : "`" + place.node().key() + "`, run by " + entry.title() + ",";
  }

  /** Names the script that a place lies in, whoever runs it. An inline one goes by its caller. */
  public static String holder(EntryPoint entry, Place place) {
    return configMapOf(place).isEmpty() ? entry.title() : "`" + place.node().key() + "`";
  }

  private static Optional<Resource> configMapOf(Place place) {
    return place
        .node()
        .parent()
        .flatMap(Node::parent)
        .map(Resource::new)
        .filter(each -> each.is(ResourceKind.CONFIG_MAP));
  }
}

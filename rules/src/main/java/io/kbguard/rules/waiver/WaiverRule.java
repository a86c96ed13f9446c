package io.kbguard.rules.waiver;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.NameHints;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.util.List;

/**
 * A waiver that waives nothing. This class checks the form of annotations; the linter adds what
 * needs the sources or all the findings, under the same id.
 */
public final class WaiverRule implements Rule {
  public static final String ID = "waiver";

  @Override
  public String id() {
    return ID;
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    AnnotatedWaiver.on(
        resource,
        (place, problem) ->
            findings
                .add(Severity.WARNING, place, "this waiver is not valid: %s", problem)
                .effect("it waives nothing")
                .help("write `" + FindingWaiver.SYNTAX + "`, one waiver on each line"));
    for (Node annotation : resource.node().get("metadata", "annotations").fields()) {
      String key = annotation.key();
      if (!key.equals(FindingWaiver.ANNOTATION)
          && NameHints.closest(key, List.of(FindingWaiver.ANNOTATION)).isPresent()) {
        findings
            .add(Severity.WARNING, Place.key(annotation), "the annotation `%s` is unknown", key)
            .effect("it waives nothing")
            .help("did you mean `" + FindingWaiver.ANNOTATION + "`?");
      }
    }
  }
}

package io.kbguard.rules.structure;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.AddonScope;
import io.kbguard.rules.model.ComponentRelease;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.schema.CrdConditions;
import io.kbguard.rules.schema.KindSchema;
import io.kbguard.rules.schema.Schemas;
import io.kbguard.rules.schema.Violation;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A value that the API server refuses. */
public final class SchemaViolation implements Rule {
  private static final String EFFECT = "the API server rejects the object, so the install fails";
  // An example asks its reader to fill this in. Go prints the two others for an unset value.
  private static final Pattern PLACEHOLDER = Pattern.compile("<(?!nil>|no value>)[\\w -]++>");
  private static final int MAX_REPLICAS = 16_384;
  private static final int LONGEST_IMAGE_KEY = 32;
  private static final int LONGEST_IMAGE = 256;

  private final Schemas schemas;

  public SchemaViolation(Schemas schemas) {
    this.schemas = schemas;
  }

  @Override
  public String id() {
    return "schema";
  }

  @Override
  public boolean covers(Resource unreadable) {
    return unreadable.hasWrongKindOrVersion();
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    if (resource.hasWrongKindOrVersion()) {
      reportKindOrVersion(resource, findings);
      return;
    }
    KindSchema schema = schemas.of(resource);
    for (Violation violation :
        Stream.of(
                schema.validate(resource.node()),
                schema.repeatedItems(resource.node()),
                CrdConditions.violations(resource))
            .flatMap(List::stream)
            .toList()) {
      Node value = violation.node();
      findings
          .error(
              value,
              "`%s` %s",
              value.equals(resource.node()) ? resource.kindName() : value.pathFrom(resource.node()),
              violation.problem())
          .effect(EFFECT)
          .atMost(
              addon.scope() != AddonScope.WHOLE && PLACEHOLDER.matcher(value.text()).matches()
                  ? Severity.NOTE
                  : Severity.ERROR)
          .help(violation.help())
          .fix(violation.fix());
    }
    checkCelRules(resource, addon, findings);
  }

  private static void reportKindOrVersion(Resource resource, FindingCollector findings) {
    Optional<ResourceKind> meant = resource.misspeltKind();
    String right =
        meant
            .map(ResourceKind::toString)
            .orElseGet(() -> ResourceKind.named(resource.kindName()).orElseThrow().apiVersion());
    findings
        .error(
            resource.node().get(meant.isPresent() ? "kind" : "apiVersion"),
            "`apiVersion` is `%s`, which has no kind %s",
            resource.apiVersion(),
            resource.kindName())
        .effect(EFFECT)
        .help("use `" + right + "`; the object was not checked further");
  }

  /** The CRDs state these few limits in CEL, which a JSON Schema validator passes over. */
  private static void checkCelRules(Resource resource, Addon addon, FindingCollector findings) {
    Node limit = resource.spec().get("replicasLimit");
    long min = limit.get("minReplicas").integer().orElse(0);
    long max = limit.get("maxReplicas").integer().orElse(MAX_REPLICAS);
    if (min < 0 || min > max || max > MAX_REPLICAS) {
      findings
          .error(limit, "`replicasLimit` has `minReplicas` %d and `maxReplicas` %d", min, max)
          .effect(EFFECT)
          .help("keep 0 <= minReplicas <= maxReplicas <= " + MAX_REPLICAS);
    }
    for (Node image :
        addon.releases(resource).stream()
            .map(ComponentRelease::images)
            .flatMap(List::stream)
            .toList()) {
      if (image.key().length() > LONGEST_IMAGE_KEY || image.text().length() > LONGEST_IMAGE) {
        findings
            .add(
                Severity.ERROR,
                Place.key(image),
                "the entry `%s` of `images` is too long",
                image.key())
            .effect(EFFECT)
            .help(
                "a key may have "
                    + LONGEST_IMAGE_KEY
                    + " characters, and an image "
                    + LONGEST_IMAGE);
      }
    }
  }
}

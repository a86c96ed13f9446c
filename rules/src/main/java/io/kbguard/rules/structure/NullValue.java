package io.kbguard.rules.structure;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Fix;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.AddonScope;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.schema.Schemas;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.util.Optional;

/** A key with no value, which server-side apply refuses. */
public final class NullValue implements Rule {
  private final Schemas schemas;

  public NullValue(Schemas schemas) {
    this.schemas = schemas;
  }

  @Override
  public String id() {
    return "null-value";
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    // An object without positions comes from the API server, which has accepted it.
    if (resource.node().span().line() == 0) {
      return;
    }
    boolean byHelm = addon.scope() == AddonScope.WHOLE;
    for (Node value : schemas.of(resource).refusedNulls(resource.node())) {
      findings
          .add(
              byHelm ? Severity.ERROR : Severity.WARNING,
              Place.key(value),
              "`%s` is null",
              value.pathFrom(resource.node()))
          .effect(
              byHelm
                  ? "Helm 4 applies it on the server, which rejects it, so the install fails"
                  : "`kubectl apply --server-side` and Helm 4 fail; a plain `kubectl apply` drops"
                      + " it")
          .help(
              "leave it out when it has no value, as `{{- with ... }}` does, or give it one, such"
                  + " as `\"\"` or `[]`")
          .fix(
              Optional.of(value)
                  .filter(field -> !field.key().isEmpty())
                  .map(
                      field ->
                          Fix.ofField(
                              "Leave `" + field.key() + "` out when it has no value",
                              field,
                              Fix.Edit.OMIT_NULL,
                              "")));
    }
  }
}

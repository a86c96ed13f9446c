package io.kbguard.rules.schema;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.rules.Checker;
import io.kbguard.rules.Finding;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.AddonScope;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.tree.Documents;
import io.kbguard.rules.tree.JsonTrees;
import io.kbguard.rules.tree.SyntaxException;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class SchemasTest {
  private static final String CRD =
      """
      spec:
        versions:
          - name: v1alpha1
            schema:
              openAPIV3Schema:
                properties:
                  spec:
                    type: object
                    required: [mode, image]
                    properties:
                      mode: {type: string, default: Full}
                      image: {type: string}
                      size: {x-kubernetes-int-or-string: true, pattern: "^[0-9]+Gi$"}
                      extra:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties: {known: {type: string}}
      """;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          image: a                  |
          image: a, size: 3         |
          image: a, extra: {any: 1} |
          image: a, size: big       | schema
          image: null               | schema
          image: a, imgae: b        | unknown-field
          """)
  void aGivenCrdIsAppliedAsTheApiServerWould(String spec, String rule) throws SyntaxException {
    JsonNode crd = JsonTrees.toJson(Documents.read(CRD).get(0));
    String object =
        "{apiVersion: %s, kind: ActionSet, metadata: {name: a}, spec: {%s}}"
            .formatted(ResourceKind.ACTION_SET.apiVersion(), spec);
    Addon addon =
        new Addon(
            Resource.in(Documents.read(object)),
            Target.parse("1.2"),
            AddonScope.WHOLE,
            Addon.Surroundings.NONE);

    assertThat(new Checker(Schemas.fromCrds(kind -> Optional.of(crd))).check(addon))
        .extracting(Finding::rule)
        .isEqualTo(Stream.ofNullable(rule).toList());
  }
}

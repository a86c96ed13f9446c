package io.kbguard.rules.cel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kbguard.rules.Checker;
import io.kbguard.rules.Finding;
import io.kbguard.rules.Severity;
import io.kbguard.rules.format.FormatException;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.AddonScope;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.schema.Schemas;
import io.kbguard.rules.tree.Documents;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CustomRuleTest {
  private static final String DEFINITION =
      """
      apiVersion: apps.kubeblocks.io/v1
      kind: ComponentDefinition
      metadata:
        name: db
        labels: {example.invalid/team: storage}
      spec:
        description: null
        runtime:
          containers:
            - {name: db, image: "db:1"}
            - {name: agent, image: "agent:latest"}
        lifecycleActions:
          memberJoin: {timeoutSeconds: 90}
          memberLeave: {}
      """;
  private static final String UNEVALUATED = "the rule could not be evaluated: ";

  private static List<Finding> check(String file) throws Exception {
    List<CustomRule> rules = CustomRule.parse(file, List.of("schema"));
    Addon addon =
        new Addon(
            Resource.in(Documents.read(DEFINITION)),
            Target.parse("1.1"),
            AddonScope.WHOLE,
            Addon.Surroundings.NONE);
    return new Checker(Schemas.shipped(), List.copyOf(rules))
        .check(addon).stream()
            .filter(finding -> rules.stream().anyMatch(rule -> rule.id().equals(finding.rule())))
            .toList();
  }

  private static List<String> messages(String expression, String... more) throws Exception {
    String rule = "rules:\n- id: ours\n  message: broken\n  require: |\n    " + expression;
    return check(rule + "\n  " + String.join("\n  ", more)).stream().map(Finding::message).toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "object.spec.lifecycleActions.memberJoin.timeoutSeconds > 60",
        "object.spec.lifecycleActions.memberJoin.timeoutSeconds > 60.5",
        "!has(object.spec.description)",
        "object.spec.?provider.orValue('none') == 'none'",
        "object.metadata.labels['example.invalid/team'].upperAscii() == 'STORAGE'",
        "object.spec.runtime.containers.map(c, c.image.split(':')[0]) == ['db', 'agent']",
        "object.metadata.name.matches('^d.$') && kubeblocks == '1.1' && item == object"
      })
  void anExpressionSeesTheObject(String expression) throws Exception {
    assertThat(messages(expression)).isEmpty();
    assertThat(messages("!(" + expression + ")")).containsExactly("broken");
  }

  @Test
  void eachItemThatBreaksTheRuleIsAFindingAtItsField() throws Exception {
    assertThat(
            check(
                """
                rules:
                  - id: no-latest
                    severity: warning
                    for-each: spec.runtime.containers[]
                    at: image
                    require: "!item.image.endsWith(':latest')"
                    message: an image floats
                    message-expression: "item.name + ' floats'"
                    help: pin it
                """))
        .singleElement()
        .extracting(
            Finding::severity, Finding::message, Finding::help, each -> each.place().node().text())
        .containsExactly(Severity.WARNING, "agent floats", "pin it", "agent:latest");
  }

  @Test
  void kindsAndWhenChooseWhatIsChecked() throws Exception {
    assertThat(messages("false", "kinds: [ComponentVersion]")).isEmpty();
    assertThat(messages("false", "for-each: spec.lifecycleActions.*")).hasSize(2);
    assertThat(
            messages(
                "false", "for-each: spec.lifecycleActions.*", "when: has(item.timeoutSeconds)"))
        .hasSize(1);
  }

  @Test
  void aRuleThatCannotBeEvaluatedIsNeverAPass() throws Exception {
    assertThat(messages("object.spec.provider != ''"))
        .singleElement()
        .asString()
        .startsWith(UNEVALUATED)
        .contains("provider");
    assertThat(messages("object.metadata.name"))
        .containsExactly(UNEVALUATED + "the result is not a boolean");
    assertThat(messages("false", "message-expression: object.nope")).containsExactly("broken");
  }

  @ParameterizedTest
  @ValueSource(strings = {"'a'.matches(%s)", "matches('a', '' + %s)"})
  void aPatternThatMultipliesIsNotCompiled(String call) throws Exception {
    assertThat(messages(call.formatted("'((((a{99}){99}){99}){99}){99}'")))
        .singleElement()
        .asString()
        .startsWith(UNEVALUATED)
        .contains("too large");
  }

  @Test
  void aPatternThatWouldBacktrackForEverGetsItsAnswer() throws Exception {
    assertThat(messages("!'" + "a".repeat(200) + "!'.matches('^((a+?)+?)+?$')")).isEmpty();
  }

  static Stream<String> runaways() {
    String ten = "[0,1,2,3,4,5,6,7,8,9]";
    return Stream.of(
        (ten + ".all(a, ").repeat(9) + "a + a + a + a >= 0" + ")".repeat(9),
        (ten + ".all(a, ").repeat(9) + "true" + ")".repeat(9) + " || true",
        "['aaaaaaaa']" + ".map(a, a + a)".repeat(40) + ".size() > 0",
        "[b'aaaaaaaa']" + ".map(a, a + a)".repeat(40) + ".size() > 0",
        "[[1]]"
            + ".map(a, [a, a])".repeat(12).replace("[a, a]", "dyn([a,a,a,a,a,a,a,a])")
            + ".all(a, a == a)");
  }

  @ParameterizedTest
  @MethodSource("runaways")
  void aRunawayExpressionEndsAtTheCostLimit(String expression) throws Exception {
    assertThat(messages(expression))
        .containsExactly(UNEVALUATED + "it costs more than the limit of 1000000");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "rules: [{id: ab, message: m, require: 'objet.a'}] | undeclared reference to 'objet'",
        "rules: [{id: ab, message: m, require: '1 + 1'}] | must give a bool",
        "rules: [{id: ab, message: m}] | `require` needs a value",
        "rules: [{id: ab, mesage: m, require: 'true'}] | did you mean `message`?",
        "rules: [{id: schema, message: m, require: 'true'}] | the id `schema` is taken",
        "rules: [{id: A b, message: m, require: 'true'}] | small letters",
        "rules: [{id: ab, message: m, require: 'true', kinds: Pod}] | cannot be `Pod`",
        "rules: [{id: ab, message: m, require: 'true', at: 'a..b'}] | must be a path",
        "version: 2 | upgrade kbguard",
        "version: 1 | no list of `rules`"
      })
  void aMistakeInTheFileIsNamed(String file, String message) {
    assertThatThrownBy(() -> check(file))
        .isInstanceOf(FormatException.class)
        .hasMessageContaining(message);
  }
}

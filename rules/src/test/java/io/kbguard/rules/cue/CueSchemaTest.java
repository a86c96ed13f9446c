package io.kbguard.rules.cue;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.AddonScope;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.tree.Node;
import java.util.List;
import java.util.Optional;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CueSchemaTest {
  private static CueSchema schema(String text) {
    return CueSchema.of(
        text, new Addon(List.of(), Target.parse("1.2"), AddonScope.WHOLE, Addon.Surroundings.NONE));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          int & >=1 & <=8 | *4 ; 8    ; true
          int & >=1 & <=8 | *4 ; 9    ; false
          int & >=1 | *-1      ; -1   ; true
          float & >0 & <1e3    ; 0.5  ; true
          int                  ; 0.5  ; false
          "on" | "off"         ; ON   ; false
          bool                 ; True ; true
          (#Mode)              ; slow ; false
          =~"^a"               ; b    ; true
          int @storeResource() ; 8MB  ; true
          """)
  void aConstraintAdmitsWhatCueMightAdmit(String constraint, String value, boolean admitted) {
    CueSchema schema = schema("#Mode: \"fast\"\n#Store: {a: " + constraint + "}");

    assertThat(schema.parameters("Store"))
        .extractingByKey("a")
        .returns(admitted, each -> each.admits(value));
  }

  @Test
  void aChangedTextIsParsedAgain() {
    assertThat(schema("#A: {a: int}").definitions()).containsExactly("A");
    assertThat(schema("#B: {a: int}").definitions()).containsExactly("B");
  }

  @Test
  void deepNestingIsLeftUncheckedAndIsNoDefect() {
    assertThat(schema("a: " + "{b: ".repeat(50_000)).fault())
        .get()
        .returns(false, CueException::isInvalid);
  }

  @Property(tries = 2_000, seed = "15")
  void aFaultLiesWithinTheText(
      @ForAll
          @StringLength(max = 24)
          @Chars({
            'a', '#', ':', '{', '}', '[', ']', '(', ')', '"', '\\', '|', '=', '.', '1', '\n', '@',
            '?', ' '
          })
          String text) {
    Optional<CueException> fault = schema(text).fault();

    assertThat(fault.map(each -> each.placeIn(Node.absent())).stream())
        .allMatch(
            place ->
                place.start() >= 0 && place.start() <= place.end() && place.end() <= text.length());
  }

  @ParameterizedTest
  @CsvSource({
    "size, true",
    "mysqld.size, true",
    "log.level, true",
    "a.log.level, true",
    "level, false",
    "maxsize, false"
  })
  void aParameterIsDeclaredByAFieldThatEndsItsName(String parameter, boolean declared) {
    assertThat(schema("#A: {size: int, \"log.level\": string}").mayDeclare(parameter))
        .isEqualTo(declared);
  }
}

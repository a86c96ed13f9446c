package io.kbguard.engines;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.rules.Finding;
import io.kbguard.rules.tree.JsonTrees;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

class CheckerPropertiesTest {
  private static final List<String> ODD_VALUES =
      List.of("[~]", "[[]]", "[[{}]]", "[7]", "[-1]", "[true]", "['']", "['(']", "['%s $1']");

  /** The new name may be that of another engine. */
  @Property(tries = 200, seed = "20")
  void renamingChangesNoMembershipVerdict(
      @ForAll("membershipFixtures") Fixture fixture, @ForAll("names") String name) {
    Fixture renamed =
        new Fixture(fixture.rule(), fixture.title(), renameObjects(fixture.text(), name));

    assertThat(renamed.text()).isNotEqualTo(fixture.text());
    assertThat(verdicts(renamed)).isEqualTo(verdicts(fixture));
  }

  @Property(tries = 1500, seed = "21")
  void misshapenInputGivesFindingsAndNeverThrows(
      @ForAll("fixtures") Fixture fixture, @ForAll int where, @ForAll("oddValues") String odd) {
    ArrayNode documents = JsonNodeFactory.instance.arrayNode();
    fixture.documents().forEach(document -> documents.add(JsonTrees.toJson(document)));
    List<Consumer<JsonNode>> slots = new ArrayList<>();
    collectSlots(documents, slots);
    JsonNode value = JsonTrees.toJson(Fixture.read(odd).get(0)).get(0);
    slots.get(Math.floorMod(where, slots.size())).accept(value);

    List<Finding> findings = fixture.check(documents.valueStream().map(JsonTrees::toNode).toList());

    assertThat(findings).extracting(Finding::message).doesNotContain("");
  }

  /** Images keep their name, which is evidence. Fixtures name everything else after "store". */
  private static String renameObjects(String text, String name) {
    return text.replaceAll("\\bstore\\b(?!:[0-9])", name);
  }

  private static List<String> verdicts(Fixture fixture) {
    return fixture.check(fixture.documents()).stream()
        .filter(finding -> finding.rule().equals(fixture.rule()))
        .map(finding -> finding.severity() + " on " + Fixture.lineOf(finding.place()))
        .toList();
  }

  private static void collectSlots(JsonNode node, List<Consumer<JsonNode>> slots) {
    if (node instanceof ObjectNode object) {
      object.propertyNames().forEach(name -> slots.add(value -> object.set(name, value)));
    } else if (node instanceof ArrayNode array) {
      IntStream.range(0, array.size()).forEach(i -> slots.add(value -> array.set(i, value)));
    }
    node.forEach(child -> collectSlots(child, slots));
  }

  @Provide
  Arbitrary<Fixture> fixtures() {
    return Arbitraries.of(Fixture.all());
  }

  @Provide
  Arbitrary<Fixture> membershipFixtures() {
    return Arbitraries.of(
        Stream.of("join-deadlock", "stale-peer-list")
            .flatMap(rule -> Fixture.of(rule).stream())
            .toList());
  }

  @Provide
  Arbitrary<String> names() {
    return Arbitraries.oneOf(
        Arbitraries.of("zookeeper", "etcd", "clickhouse-keeper", "redis"),
        Arbitraries.strings().withCharRange('a', 'z').ofLength(6).map("x"::concat));
  }

  @Provide
  Arbitrary<String> oddValues() {
    return Arbitraries.of(ODD_VALUES);
  }
}

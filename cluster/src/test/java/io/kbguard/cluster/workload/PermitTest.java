package io.kbguard.cluster.workload;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

class PermitTest {
  private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
  private static final Workload WORKLOAD =
      workload("'replicas': 3, 'volumeClaimTemplates': [{'metadata': {'name': 'data'}}]");
  private static final Permit GRANTED = Permit.granted(WORKLOAD.podNames(), START);

  private static Workload workload(String spec) {
    return new Workload(json("{'metadata': {'name': 'db'}, 'spec': {" + spec + "}}"));
  }

  private static JsonNode json(String text) {
    return JsonMapper.shared().readTree(text.replace('\'', '"'));
  }

  @Test
  void coversTheFoundersAndNoLaterPod() {
    assertThat(GRANTED.covers("db-2", WORKLOAD, Map.of(), START)).isTrue();
    assertThat(GRANTED.covers("db-3", WORKLOAD, Map.of(), START)).isFalse();
  }

  @Test
  void holdsOnlyForAFoundersFirstClaim() {
    Permit bound =
        GRANTED
            .boundTo(WORKLOAD, Map.of("data-db-0", "first"))
            .boundTo(WORKLOAD, Map.of("data-db-0", "second"));

    assertThat(bound.covers("db-0", WORKLOAD, Map.of("data-db-0", "first"), START)).isTrue();
    assertThat(bound.covers("db-0", WORKLOAD, Map.of("data-db-0", "second"), START)).isFalse();
    assertThat(bound.covers("db-0", WORKLOAD, Map.of(), START)).isFalse();
  }

  @Test
  void isNotIssuedFurtherByAServerThatMayHaveMissedALeader() {
    Permit minority = GRANTED.issuedTo("db-0", START);
    Permit majority = minority.issuedTo("db-1", START);
    Instant restart = START.plusSeconds(60);

    assertThat(minority.covers("db-2", WORKLOAD, Map.of(), restart)).isTrue();
    assertThat(majority.covers("db-2", WORKLOAD, Map.of(), START)).isTrue();
    assertThat(majority.covers("db-2", WORKLOAD, Map.of(), restart)).isFalse();
  }

  @Test
  void readsTheStoredFormat() {
    String stored =
        "{'version':1,'since':'2026-01-01T00:00:00Z','founders':['db-0','db-1','db-2'],'issued':{'db-0':'2026-01-01T00:00:00Z'},'claims':{'data-db-0':'u'}}";
    Permit permit = GRANTED.issuedTo("db-0", START).boundTo(WORKLOAD, Map.of("data-db-0", "u"));

    assertThat(
            permit
                .writeTo(WORKLOAD.json())
                .at("/metadata/annotations")
                .path(Permit.ANNOTATION)
                .asString())
        .isEqualTo(stored.replace('\'', '"'));
    assertThat(Permit.of(new Workload(permit.writeTo(WORKLOAD.json())))).contains(permit);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "true", "{", "{\"version\":2}", "{\"version\":1,\"since\":\"soon\"}"})
  void anUnreadableOnePermitsNothing(String annotation) {
    ObjectNode json = (ObjectNode) WORKLOAD.json().deepCopy();
    json.withObject("/metadata/annotations").put(Permit.ANNOTATION, annotation);

    assertThat(Permit.of(new Workload(json))).isEmpty();
  }

  @Test
  void namesFoundersAsTheInstanceSetNamesItsPods() {
    String templates =
        "'replicas': 4, 'offlineInstances': ['db-1'], 'instances': [{'name': 'big', 'replicas':"
            + " 2}]";

    assertThat(workload(templates).podNames())
        .containsExactlyInAnyOrder("db-0", "db-2", "db-big-0", "db-big-1");
    assertThat(workload(templates + ", 'flatInstanceOrdinal': true").podNames())
        .containsExactly("db-0", "db-2", "db-3", "db-4");
    assertThat(
            workload("'replicas': 2, 'ordinals': {'ranges': [{'start': 5, 'end': 9}]}").podNames())
        .containsExactly("db-5", "db-6");
  }

  @Test
  void knowsAKeptClaimByItsNameAlone() {
    assertThat(WORKLOAD.couldOwn(json("{'metadata': {'name': 'data-db-7'}}"))).isTrue();
    assertThat(WORKLOAD.couldOwn(json("{'metadata': {'name': 'data-db-2-0'}}"))).isFalse();
  }
}

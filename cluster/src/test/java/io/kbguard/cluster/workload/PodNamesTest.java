package io.kbguard.cluster.workload;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.json.JsonMapper;

class PodNamesTest {
  private static List<String> pods(String spec, String assigned) {
    String text =
        "{metadata: {name: db}, spec: %s, status: {assignedOrdinals: %s}}"
            .formatted(spec, assigned);
    return new Workload(JsonMapper.shared().valueToTree(new Yaml().load(text))).podNames();
  }

  @Test
  void templateKeepsItsOrdinalsThoughLowerOnesAreFree() {
    String spec =
        "{replicas: %d, flatInstanceOrdinal: true, instances: [{name: next, replicas: %1$d}]}";
    String assigned = "{next: {discrete: [3, 4, 5]}}";
    assertThat(pods(spec.formatted(3), assigned)).containsExactly("db-3", "db-4", "db-5");
    assertThat(pods(spec.formatted(2), assigned)).containsExactly("db-3", "db-4");
    assertThat(pods(spec.formatted(4), assigned)).containsExactly("db-0", "db-3", "db-4", "db-5");
  }

  @Test
  void newOrdinalIsNeitherOfflineNorAnotherTemplates() {
    String spec =
        "{replicas: 4, flatInstanceOrdinal: true, offlineInstances: [db-2], instances: [{name:"
            + " next, replicas: 2}]}";
    assertThat(pods(spec, "{'': {discrete: [0, 1]}, next: {discrete: [3]}}"))
        .containsExactly("db-0", "db-1", "db-3", "db-4");
  }

  @Test
  void defaultTemplateDrawsFirstWhenNothingIsAssigned() {
    Workload workload =
        new Workload(JsonMapper.shared().readTree("{\"metadata\": {\"name\": \"db\"}}"));
    String spec = "{replicas: 3, flatInstanceOrdinal: true, instances: [{name: a, replicas: 1}]}";
    assertThat(workload.templatesByPod(JsonMapper.shared().valueToTree(new Yaml().load(spec))))
        .isEqualTo(Map.of("db-0", "", "db-1", "", "db-2", "a"));
  }
}

package io.kbguard.webhook;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.admission.AdmissionResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

class MetricsTest {
  private Instant now = Instant.EPOCH;
  private final Metrics metrics = new Metrics(() -> now);

  private void count(String request, Optional<String> denial, Map<String, String> tags) {
    metrics.count(
        "guard",
        new AdmissionRequest(JsonMapper.shared().readTree(request)),
        new AdmissionResponse(denial, List.of(), List.of(), false, tags),
        Duration.ofMillis(300));
  }

  @Test
  void requestThatTwoRulesDenyIsOneDecisionAndAVerdictOfEach() {
    count("{}", Optional.of("no"), Map.of("rule", "one,two", "engine", "etcd"));
    assertThat(metrics.scrape())
        .contains(
            "kbguard_decisions_total{engine=\"etcd\",reason=\"\",verdict=\"denied\",webhook=\"guard\"}"
                + " 1.0",
            "kbguard_rule_verdicts_total{engine=\"etcd\",rule=\"one\",verdict=\"denied\"} 1.0",
            "kbguard_rule_verdicts_total{engine=\"etcd\",rule=\"two\",verdict=\"denied\"} 1.0",
            "kbguard_decision_seconds_bucket{webhook=\"guard\",le=\"0.25\"} 0",
            "kbguard_decision_seconds_bucket{webhook=\"guard\",le=\"1.0\"} 1");
  }

  @Test
  void overrideCountsOnlyIfItLetsARealRequestThrough() {
    Map<String, String> override = Map.of("override", "true");
    count("{\"dryRun\": true}", Optional.empty(), override);
    count("{\"object\": {\"deleteOptions\": {\"dryRun\": [\"All\"]}}}", Optional.empty(), override);
    count("{}", Optional.of("you may not"), override);
    assertThat(metrics.scrape()).contains("kbguard_overrides_total 0.0");
    count("{}", Optional.empty(), override);
    assertThat(metrics.scrape()).contains("kbguard_overrides_total 1.0");
  }

  @Test
  void ensemblesReadingFollowsItsProbesAndEndsAfterTheLast() {
    String series = "tolerated{component=\"zk\",engine=\"zookeeper\",namespace=\"db\"}";
    metrics.failuresTolerated("db", "zk", "zookeeper", 1);
    assertThat(metrics.scrape()).contains(series + " 1.0");
    metrics.failuresTolerated("db", "zk", "zookeeper", -1);
    assertThat(metrics.scrape()).contains(series + " -1.0");
    now = now.plus(Duration.ofMinutes(11));
    assertThat(metrics.scrape()).doesNotContain(series);
  }

  @ParameterizedTest
  @ValueSource(strings = {"alerts.yaml", "dashboard.json"})
  void chartAsksOnlyForMetricsThatExist(String file) throws IOException {
    count("{}", Optional.of("no"), Map.of("rule", "one"));
    metrics.probeFailed("etcd");
    metrics.failuresTolerated("db", "zk", "zookeeper", 1);
    metrics.watch(() -> now, () -> true, () -> true);
    String page = metrics.scrape();
    String text =
        Files.readString(Path.of(System.getProperty("kbguard.root"), "charts/kbguard/files", file));
    assertThat(
            Pattern.compile("(kbguard|jvm)_\\w+").matcher(text).results().map(MatchResult::group))
        .hasSizeGreaterThan(5)
        .allSatisfy(name -> assertThat(page).containsPattern("\n" + name + "[ {]"));
  }
}

package io.kbguard.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.kbguard.rules.Checker;
import io.kbguard.rules.Finding;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.AddonScope;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.schema.Schemas;
import io.kbguard.rules.tree.Documents;
import io.kbguard.rules.tree.Place;
import io.kbguard.rules.tree.SyntaxException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.json.JsonMapper;

/** A script as a start command, a probe, a join and a leave, through the parser and every rule. */
class ShellFuzzTest {
  private static final Checker CHECKER = new Checker(Schemas.shipped(), List.of());
  private static final String ADDON =
      """
      {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "scripts"},
       "data": {"a.sh": %1$s, "common.sh": "log() { echo \\"$@\\"; }"}}
      {"apiVersion": "apps.kubeblocks.io/v1", "kind": "ComponentDefinition",
       "metadata": {"name": "store"},
       "spec": {
         "vars": [{"name": "PEERS", "valueFrom": {"componentVarRef": {"podFQDNs": "Required"}}}],
         "scripts": [{"name": "s", "template": "scripts", "volumeName": "s", "defaultMode": 365}],
         "lifecycleActions": {
           "memberJoin": {"exec": {"container": "db", "command": ["bash", "/scripts/a.sh", "add"]}},
           "memberLeave": {"exec": {"container": "db", "command": ["sh", "-c", %1$s]}}},
         "runtime": {"containers": [{
           "name": "db", "image": "etcd:3.5-alpine", "command": ["/scripts/a.sh"],
           "readinessProbe": {"exec": {"command": ["sh", "/scripts/a.sh", "ready"]}},
           "volumeMounts": [{"name": "s", "mountPath": "/scripts"}]}]}}}
      """;

  static Stream<byte[]> seeds() {
    return Seeds.scripts().map(text -> text.getBytes(UTF_8));
  }

  @MethodSource("seeds")
  @FuzzTest
  void anyScriptGivesFindingsWithinItsText(byte[] script) throws SyntaxException {
    String quoted = JsonMapper.shared().writeValueAsString(new String(script, UTF_8));
    Addon addon =
        new Addon(
            Resource.in(Documents.read(ADDON.formatted(quoted))),
            Target.parse("1.1"),
            AddonScope.WHOLE,
            Addon.Surroundings.NONE);

    for (Finding finding : CHECKER.check(addon)) {
      Place place = finding.place();
      assertThat(finding.message()).isNotBlank();
      if (place.part() == Place.Portion.TEXT) {
        assertThat(place.start()).isBetween(0, place.end());
        assertThat(place.end()).isLessThanOrEqualTo(place.node().text().length());
      }
    }
  }
}

package io.kbguard.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.rules.tree.Documents;
import io.kbguard.rules.tree.Node;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The GitHub Action, the pre-commit hooks, the report files and shell completion. */
class IntegrationsTest {
  private Repo repo;

  @BeforeEach
  void commitAChartWithAnOldErrorAndAddANewOne(@TempDir Path folder) {
    repo = Repo.in(folder).brokenChart("db").commit().brokenChart("new one");
    repo.edit("addons/new one/Chart.yaml", "new one", "new");
  }

  private static Node yaml(String file) throws Exception {
    return Documents.read(Files.readString(Run.inRepository(file))).get(0);
  }

  @Test
  void theActionPassesItsInputsAsTextAndTheyAnnotateWhatIsNew() throws Exception {
    String branch = "a;$(touch${IFS}planted)";
    repo.git("branch", branch);
    repo.write(".action/kbguard", "#!/bin/sh\nprintf '%s\\n' \"$@\"\n");
    assertThat(repo.root().resolve(".action/kbguard").toFile().setExecutable(true)).isTrue();
    List<Node> steps = yaml("action.yml").get("runs", "steps").items();
    String script = steps.get(steps.size() - 1).get("run").text();
    Map<String, String> environment =
        Map.of(
            "GITHUB_ACTION_PATH", repo.path(".action"),
            "GITHUB_WORKSPACE", repo.path(""),
            "KBGUARD_PATHS", repo.path("addons/db") + "\n" + repo.path("addons/new one") + "\n",
            "KBGUARD_SINCE", branch,
            "KBGUARD_SARIF", repo.path("out.sarif"));
    List<String> arguments =
        new ArrayList<>(repo.run(environment, "bash", "-ec", script).lines().toList());
    arguments.addAll(1, List.of("--no-cache", "--summary", repo.path("summary.md")));

    Run run = Run.of(arguments.toArray(String[]::new));

    assertThat(run.status()).isEqualTo(1);
    assertThat(run.out().lines().filter(line -> line.startsWith("::")))
        .singleElement()
        .asString()
        .startsWith("::error file=addons/new one/templates/cmpd.yaml,line=12,");
    assertThat(repo.read("out.sarif")).contains("addons/new%20one/templates", "What is reported");
    assertThat(repo.read("summary.md")).startsWith("### kbguard: failed");
    assertThat(repo.root().resolve("planted")).doesNotExist();
    assertThat(script).doesNotContain("${{");
  }

  @Test
  void oneHookChecksEverythingAndTheOtherWhatIsNew() throws Exception {
    Map<String, Integer> counts = new HashMap<>();
    for (Node hook : yaml(".pre-commit-hooks.yaml").items()) {
      String[] words = hook.get("entry").text().split(" ");
      assertThat(Run.inRepository(words[0])).isExecutable();
      counts.put(
          hook.get("id").text(), repo.findings(Arrays.copyOfRange(words, 2, words.length)).size());
    }
    assertThat(counts).isEqualTo(Map.of("kbguard", 2, "kbguard-changed", 1));
  }

  @Test
  void reportFilesSayThatARunCouldNotStart() {
    repo.write(Repo.CONFIG, "version: 9");
    repo.failure("--report=junit=" + repo.path("a.xml"), "--report=gitlab=" + repo.path("a.json"));
    assertThat(repo.read("a.xml")).contains("errors=\"1\"", "upgrade kbguard");
    assertThat(repo.read("a.json")).contains("could-not-check", "\"path\" : \".kbguard.yaml\"");
  }

  @ParameterizedTest
  @CsvSource({
    "lint --format s, sarif",
    "lint --fail-on w, warning",
    "lint --kubeblocks 1.2, 1.2",
    "lint --sin, --since",
    "explain join-d, join-deadlock",
    "expl, explain"
  })
  void bashCompletes(String typed, String offered) {
    repo.write("completion.bash", Run.of("completion").out());
    String script =
        """
        source completion.bash
        compopt() { :; }
        COMP_LINE="kbguard $1"
        COMP_WORDS=($COMP_LINE)
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _complete_kbguard
        echo "${COMPREPLY[@]}"
        """;
    assertThat(repo.run(Map.of(), "bash", "-c", script, "bash", typed).strip()).isEqualTo(offered);
  }
}

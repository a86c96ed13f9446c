package io.kbguard.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An unpacked download, in a home folder that also holds private files. No folder is in Git. */
class OutsideGitTest {
  private static final String SECRET = "s3cr3t";
  private static final String PRIVATE =
      Repo.DEFINITION.replace("Immediately", SECRET).replaceFirst("name: .*", "name: own");
  private static final String DB = "addons/db";

  private Repo home;

  @BeforeEach
  void unpack(@TempDir Path folder) {
    home = new Repo(folder).chart("db").write("private/a.yaml", PRIVATE);
    home.write(
            "addons/kblib/Chart.yaml",
            "{apiVersion: v2, name: kblib, version: 1.0.0, type: library}")
        .write("addons/kblib/templates/_a.tpl", "{{ define \"kblib.when\" }}Soon{{ end }}");
  }

  private void link(String name, String target) throws IOException {
    Path link = home.root().resolve(name);
    Files.createDirectories(link.getParent());
    Files.deleteIfExists(link);
    Files.createSymbolicLink(link, link.getParent().relativize(home.root().resolve(target)));
  }

  private void dependOn(String path) {
    home.edit(
        DB + "/Chart.yaml",
        "name: db",
        "name: db\ndependencies: [{name: kblib, version: 1.0.0, repository: 'file://"
            + path
            + "'}]");
  }

  private void assertRefused(String input, String... flags) {
    Run run = home.lintAt(input, flags);
    assertThat(run.out() + run.err()).doesNotContain(SECRET).contains("leads out of");
    assertThat(run.status()).isEqualTo(2);
    assertThat(home.read("private/a.yaml")).isEqualTo(PRIVATE);
  }

  @ParameterizedTest
  @CsvSource({
    "addons/db, addons/db/templates/a.yaml, private/a.yaml",
    "addons/db, addons/db/templates/more, private",
    "addons/db, addons/db/values.yaml, private/a.yaml",
    "addons/db, addons/db/Chart.yaml, private/a.yaml",
    "addons/db, addons/db/charts/more, private",
    "addons/db, addons/db/charts/a.tgz, private/a.yaml",
    "addons/db, addons/db/.kbguard.yaml, private/a.yaml",
    "addons/db, addons/db/.kbguard-baseline.json, private/a.yaml",
    "addons/db/Chart.yaml, addons/db/templates/a.yaml, private/a.yaml",
    "addons, addons/db/templates/a.yaml, private/a.yaml",
    "addons, addons/db/files/a.tpl, addons/kblib/templates/_a.tpl",
    "addons, addons/a.yaml, private/a.yaml",
    "addons, addons/a.tgz, private/a.yaml",
    "addons, addons/more, private",
    "addons/a.yaml, addons/a.yaml, private/a.yaml"
  })
  void aLinkThatLeadsOutIsNotFollowed(String input, String name, String target) throws IOException {
    link(name, target);
    assertRefused(input);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"--report=sarif=", "--summary=", "--values=", "--custom-rules=", "--baseline="})
  void aFileThatTheUserNamesCannotBeSwappedForALink(String flag) throws IOException {
    link("addons/planted", "private/a.yaml");
    assertRefused(DB, flag + home.path("addons/planted"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"addons/db/templates/a.yaml", "addons/a.yaml"})
  void settingsInAFolderAboveGiveNoReach(String name) throws IOException {
    home.write(".kbguard.yaml", "version: 1");
    link(name, "private/a.yaml");
    assertRefused("addons");
  }

  @ParameterizedTest
  @ValueSource(strings = {"../../private", "../..", "/"})
  void aDependencyThatIsNoChartGivesNoReach(String path) throws IOException {
    dependOn(path);
    assertThat(home.lintAt(DB).out()).contains("the dependency `kblib` is not at");
    home.write(DB + "/charts/kblib/Chart.yaml", home.read("addons/kblib/Chart.yaml"));
    link(DB + "/templates/a.yaml", "private/a.yaml");
    assertRefused(DB);
  }

  @Test
  void aDependencyIsConfinedToo() throws IOException {
    dependOn("../kblib");
    link("addons/kblib/templates/a.yaml", "private/a.yaml");
    assertRefused(DB);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aChartUsesItsDependencyAndMayLinkIntoIt(boolean withOwnSettings) throws IOException {
    dependOn("../kblib");
    if (withOwnSettings) {
      home.write(DB + "/.kbguard.yaml", "version: 1");
    }
    link(DB + "/files/a.tpl", "addons/kblib/templates/_a.tpl");
    home.edit(Repo.template("db"), "Immediately", "{{ include \"kblib.when\" . }}");
    assertThat(home.findings(home.lintAt(DB)))
        .singleElement()
        .asString()
        .contains("precondition-invalid");
  }

  @Test
  void aDependencyMayBeALinkInTheChartsFolder() throws IOException {
    link(DB + "/charts/kblib", "addons/kblib");
    home.edit(Repo.template("db"), "Immediately", "{{ include \"kblib.when\" . }}");
    assertThat(home.lintAt(DB).out()).contains("`Soon`");
  }

  @Test
  void theUserMayNameAChartByALinkOrWidenTheRoot() throws IOException {
    link("elsewhere/db", DB);
    assertThat(home.findings(home.lintAt("elsewhere/db"))).isEmpty();
    link(DB + "/templates/a.yaml", "private/a.yaml");
    assertThat(home.lintAt(DB, "--root", home.path(".")).out()).contains(SECRET);
  }
}

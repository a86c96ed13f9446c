package io.kbguard.it.editor;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Result;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.nio.file.Path;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Neovim without a screen, set up as the manual says. */
class NeovimIT {
  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n"})
  void aFindingAppearsOnItsLineAndGoesWithAnUnsavedEdit(String lineEnd) throws Exception {
    Path home = Scratch.folder("home");
    Path definition = Examples.definitionOf(Examples.copy("deadlocked", home.resolve("café [1]")));
    // Neovim counts bytes, and the protocol counts UTF-16 units.
    String text =
        Examples.changed(
                definition,
                "memberJoin:\n      preCondition: RuntimeReady\n      exec:\n"
                    + "        container: zookeeper\n        command: [/scripts/join.sh]",
                "memberJoin:\n"
                    + "      {exec: {container: zookeeper, command: [/scripts/join.sh, é😀]},"
                    + "\tpreCondition: RuntimeReady}")
            .replace("\n", lineEnd);
    boolean plain = lineEnd.equals("\n");
    String saved = plain ? Scratch.read(definition) : text;
    Scratch.write(definition, saved);

    String manual = Scratch.read(Tools.ROOT.resolve("docs/editors.md"));
    Path settings =
        Scratch.write(
            home.resolve("init.lua"), StringUtils.substringBetween(manual, "```lua", "```"));
    Path steps = Path.of(NeovimIT.class.getResource("edit.lua").toURI());
    Result result =
        Program.of(Tools.fromCondaForge("nvim", "nvim"), "--headless", "-n", "-i", "NONE")
            .with("-u", settings, "-l", steps, definition)
            .env("HOME", home)
            .env("PATH", Tools.KBGUARD.getParent() + ":" + System.getenv("PATH"))
            .run()
            .orFail();

    assertThat(result.out().lines())
        .containsExactly(
            "join-deadlock on line %d: RuntimeReady"
                .formatted(Examples.lineOf(saved, "preCondition: RuntimeReady")),
            "gone, modified: true");
    assertThat(Scratch.read(definition)).isEqualTo(saved);
  }
}

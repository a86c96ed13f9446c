package io.kbguard.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Result;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The completion scripts, in the real zsh and fish. */
class CompletionIT {
  // zsh completes only in its line editor, so this types into a second zsh on a pseudo-terminal.
  private static final String TYPE_INTO_ZSH =
      """
      zmodload zsh/zpty
      zpty shell "$1" -f -i
      zpty -w shell "$2"
      zpty -w shell 'show() { print "<<$BUFFER>"">"; exit }; zle -N show; bindkey "^B" show'
      zpty -w shell 'print RE""ADY'
      zpty -r shell ignored '*READY*'
      zpty -n -w shell "$3"$'\\t\\C-b'
      zpty -r shell screen '*<<*>>*'
      print -r -- ${${screen##*<<}%%>>*}
      """;
  private static final String LOAD = "autoload compinit; compinit -u -D";

  @TempDir static Path folder;

  @BeforeAll
  static void saveTheScripts() {
    Scratch.write(folder.resolve("_kbguard"), script("zsh"));
    Scratch.write(folder.resolve("kbguard.fish"), script("fish"));
    Scratch.write(folder.resolve("production.yaml"), "");
    // fish completes only a command that exists.
    Program.of("cp", Tools.KBGUARD, folder).run().orFail();
  }

  private static String script(String shell) {
    return Program.of(Tools.KBGUARD, "completion", shell).run().orFail().out();
  }

  private static String inZsh(String setUp, String typed) {
    Path zsh = Tools.fromCondaForge("zsh", "zsh");
    Program typing = Program.of(zsh, "-fc", TYPE_INTO_ZSH, "zsh", zsh, setUp, "kbguard " + typed);
    return typing.in(folder).env("TERM", "xterm").run().orFail().out().strip();
  }

  @ParameterizedTest
  @CsvSource({
    "expl, explain",
    "explain join-d, explain join-deadlock",
    "help aud, help audit",
    "lint --unsafe, lint --unsafe-fixes",
    "lint --format s, lint --format sarif",
    "lint --fail-on=w, lint --fail-on=warning",
    "lint -f prod, lint -f production.yaml",
    "lint --fix prod, lint --fix production.yaml",
    "check --engine zoo, check --engine zookeeper"
  })
  void bothShellsComplete(String typed, String completed) {
    assertThat(inZsh(LOAD + "; source ./_kbguard", typed)).isEqualTo("kbguard " + completed);

    Result fish =
        Program.of(Tools.fromCondaForge("fish", "fish"), "--no-config", "-c")
            .with("set -p PATH $PWD; source kbguard.fish; complete -C $argv[1]", "kbguard " + typed)
            .in(folder)
            .env("HOME", folder)
            .run();
    assertThat(fish.err()).isEmpty();
    assertThat(fish.out().lines().map(line -> line.split("\t", -1)[0]))
        .containsExactly(completed.substring(completed.lastIndexOf(' ') + 1));
  }

  @Test
  void zshLoadsTheScriptFromItsFunctionPath() {
    assertThat(inZsh("fpath+=$PWD; " + LOAD, "lint --sin")).isEqualTo("kbguard lint --since=");
  }
}

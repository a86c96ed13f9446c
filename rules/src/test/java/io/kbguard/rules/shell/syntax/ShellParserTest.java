package io.kbguard.rules.shell.syntax;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The machine's own bash is the judge of what is valid. */
class ShellParserTest {
  private static final String SCRIPT =
      """
      function greet { echo "hello ${1:-"you"}" 'there' $'a\\'b'; }
      peers=(a "b c"
        d)
      pick() {
        case "$1" in
          (a|b) echo `date` ;;
          +([0-9])) cat <<-END | tee log
      \t$(x) it's
      \tEND
            ;;
          *) return 1
        esac
      }
      if ! out=$(pick "$(echo a)" 2>&1); then exit 1; elif test a; then :; else greet; fi
      for peer in "${peers[@]}"; do ping "$peer" & done
      while read -r line; do { echo "$line"; } >> log; done < <(ls)
      until (cd /data && ls); do sleep 1; done # it's done
      """;
  private static final Pattern TOKEN =
      Pattern.compile("\\b(if|then|else|fi|do|done|case|in|esac)\\b|;;|[(){}\"'`;|&<>\n]");

  @Test
  void withAnyOneTokenLeftOutTheVerdictIsThatOfBash() throws IOException, InterruptedException {
    List<String> scripts = new ArrayList<>(List.of(SCRIPT));
    TOKEN
        .matcher(SCRIPT)
        .results()
        .forEach(
            token ->
                scripts.add(SCRIPT.substring(0, token.start()) + SCRIPT.substring(token.end())));
    int rejected = 0;
    for (String script : scripts) {
      boolean valid = bashAccepts(script);
      rejected += valid ? 0 : 1;
      assertThat(ShellParser.judge(script).fault().isEmpty()).as(script).isEqualTo(valid);
    }
    assertThat(rejected).isBetween(50, scripts.size() - 10);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[[ $a =~ ^(#|b c)$ && ( -n $b || $c < d ) ]]",
        "for ((i = 0; i < 3; i++)); do ((n += (i + 1) * 2)); done",
        "((a); (b))",
        "a[(i + 1)]=x; exec {fd}>log 2>&-",
        "x=$(cat <<END\n)\nEND\n)",
        "x=$(case a in a) echo b ;; esac)",
        "time -p a |& b; ! ; coproc c { d; }",
        "for a do echo $$ ${#a} a#b; done",
        "if a; then\\\n b; fi",
        "f() ( a ); g() if a; then b; fi"
      })
  void rareButValidFormsAreAccepted(String script) throws IOException, InterruptedException {
    assertThat(bashAccepts(script)).isTrue();
    assertThat(ShellParser.judge(script).fault()).isEmpty();
  }

  private static boolean bashAccepts(String script) throws IOException, InterruptedException {
    return new ProcessBuilder("bash", "-O", "extglob", "-n", "-c", script)
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start()
            .waitFor()
        == 0;
  }
}

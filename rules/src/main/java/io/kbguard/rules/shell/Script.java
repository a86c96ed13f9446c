package io.kbguard.rules.shell;

import io.kbguard.rules.model.Addon;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A parsed text of shell. It knows nothing of where it runs, so one serves a whole addon. */
public final class Script {
  /** Something to say about a part of the text. */
  public record Remark(String what, int start, int end) {
    /** Returns its place in the string that holds the script. */
    public Place in(Node holder) {
      return Place.inText(holder, start, end);
    }
  }

  private static final Pattern SHEBANG =
      Pattern.compile("#! ?(?:\\S*/env +(?:-S +)?|\\S*/busybox +)?(?:\\S*/)?([\\w.]++)");
  private static final Pattern SHELL = Pattern.compile("(ba|da|a|k|z)?sh");

  private final String text;
  private final String masked;
  private final Grammar.Verdict verdict;
  private ShellParser.@Nullable Parsed parsed;
  private @Nullable List<Bashism> bashisms;

  private Script(String text) {
    this.text = text;
    this.masked = ShellParser.masked(text);
    this.verdict = Grammar.judge(masked);
  }

  /** Returns the script with this text, which is parsed once for each addon. */
  public static Script of(String text, Addon addon) {
    return addon.shared(Script.class, text, () -> new Script(text));
  }

  /** Returns the program that a file's first line asks for, without its folder. */
  public static Optional<String> interpreter(Node file) {
    Matcher shebang = SHEBANG.matcher(file.text());
    return shebang.lookingAt() ? Optional.of(shebang.group(1)) : Optional.empty();
  }

  /** Whether a ConfigMap's file shows by its first line, or else by its name, that it is shell. */
  public static boolean isShell(Node file) {
    return interpreter(file).map(Script::isShell).orElse(file.key().endsWith(".sh"));
  }

  static boolean isShell(String program) {
    return SHELL.matcher(program).matches();
  }

  /** Says why bash would reject the script. A template with branches gets no verdict. */
  public Optional<Remark> syntaxError() {
    return verdict
        .fault()
        .filter(fault -> !ShellParser.hasTemplateControl(text))
        .map(fault -> new Remark(fault.reason(), fault.start(), fault.end()));
  }

  /** Returns the constructs that only some shells know. */
  public List<Bashism> bashisms() {
    if (bashisms == null) {
      bashisms = Bashism.in(parsed().syntax());
    }
    return bashisms;
  }

  ShellParser.Parsed parsed() {
    if (parsed == null) {
      parsed = ShellParser.parse(text, masked, verdict.leaves());
    }
    return parsed;
  }
}

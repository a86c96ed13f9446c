package io.kbguard.rules.shell.syntax;

import com.google.common.base.Suppliers;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A text of shell. It knows nothing of where it runs. Not thread-safe. */
public final class Script {
  /** Something to say about a part of the text. */
  public record ScriptRemark(String what, int start, int end) {
    /** Returns its place in the string that holds the script. */
    public Place in(Node holder) {
      return Place.inText(holder, start, end);
    }
  }

  /** What a ConfigMap holds at most. A longer script is reported as not analysed. */
  public static final int LONGEST = 1 << 20;

  private static final Pattern SHEBANG =
      Pattern.compile("#! ?(?:\\S*/env +(?:-S +)?|\\S*/busybox +)?(?:\\S*/)?([\\w.]++)");
  private static final Set<String> SHELLS = Set.of("sh", "bash", "dash", "ash", "ksh", "zsh");
  private static final Pattern TEMPLATE_ACTION = Pattern.compile("\\{\\{[^{}\n]*+}}");
  private static final Pattern TEMPLATE_CONTROL =
      Pattern.compile("\\{\\{-?\\s*(if|else|end|range|with|/\\*|\\$\\w+ :?=)");

  // The same scripts come again in each chart that uses a library, and in each review. A tree is
  // ten times the size of its text, so this holds about 40 MB at most.
  private static final Cache<String, ParsedScript> PARSED =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumWeight(4 * LONGEST)
          .weigher((String text, ParsedScript parsed) -> text.length() + 100)
          .softValues()
          .build();

  private final String text;
  private final Optional<ScriptRemark> syntaxError;

  private @Nullable ParsedScript parsed;

  /** All that follows from a script's text alone. Threads may share it. */
  public static final class ParsedScript {
    private final SyntaxNode tree;
    private final List<SyntaxNode> unread;
    private final Optional<ScriptRemark> syntaxError;
    private final Supplier<List<Bashism>> bashisms;

    private ParsedScript(String text, ShellParser.ParseResult result) {
      tree = result.tree();
      unread = List.copyOf(collectUnread(tree, new ArrayList<>()));
      // Go template actions may decide which parts of the text there will be.
      syntaxError =
          result
              .fault()
              .filter(fault -> !TEMPLATE_CONTROL.matcher(text).find())
              .map(fault -> new ScriptRemark(fault.reason(), fault.start(), fault.end()));
      bashisms = Suppliers.memoize(() -> Bashism.in(tree));
    }

    public SyntaxNode tree() {
      return tree;
    }

    /** Returns the parts of the tree that could not be parsed. */
    public List<SyntaxNode> unread() {
      return unread;
    }
  }

  private Script(String text) {
    this.text = text;
    syntaxError = parse(text).syntaxError;
  }

  private static ParsedScript parse(String text) {
    if (text.length() > LONGEST) {
      SyntaxNode unread = new SyntaxNode(SyntaxNode.Type.UNREAD, text, 0, 1, List.of());
      return new ParsedScript(text, new ShellParser.ParseResult(Optional.empty(), unread));
    }
    ParsedScript parsed = PARSED.getIfPresent(text);
    if (parsed == null) {
      parsed = new ParsedScript(text, ShellParser.judge(text, masked(text)));
      PARSED.put(text, parsed);
    }
    return parsed;
  }

  /** Puts blanks in place of a template's control actions, and a word in place of any other. */
  private static char[] masked(String script) {
    char[] text = script.toCharArray();
    Matcher action = TEMPLATE_ACTION.matcher(script);
    for (int at = script.indexOf("{{"); at >= 0; at = script.indexOf("{{", at + 1)) {
      if (action.region(at, text.length).lookingAt()) {
        boolean control = TEMPLATE_CONTROL.matcher(action.group()).lookingAt();
        Arrays.fill(text, at, action.end(), control ? ' ' : 'x');
      }
    }
    return text;
  }

  private static List<SyntaxNode> collectUnread(SyntaxNode node, List<SyntaxNode> unread) {
    if (node.is(SyntaxNode.Type.UNREAD)) {
      unread.add(node);
    }
    for (int i = 0; i < node.parts().size(); i++) {
      collectUnread(node.part(i), unread);
    }
    return unread;
  }

  /** Returns the script with this text. */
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

  public static boolean isShell(String program) {
    return SHELLS.contains(program);
  }

  public String text() {
    return text;
  }

  /** Whether an offset in a script lies within quotes or a here-document. */
  public static boolean isInText(String script, int offset) {
    List<SyntaxNode> texts = new ArrayList<>();
    parse(script)
        .tree()
        .walk(
            node -> {
              if (node.is(SyntaxNode.Type.HERE_DOCUMENT)) {
                texts.addAll(node.parts());
              } else if (node.start() < offset
                  && (node.is(SyntaxNode.Type.SINGLE_QUOTED)
                      || node.is(SyntaxNode.Type.DOUBLE_QUOTED))) {
                texts.add(node);
              }
            });
    return texts.stream().anyMatch(node -> node.start() <= offset && offset < node.end());
  }

  /** Says why bash would reject the script. A template with branches gets no verdict. */
  public Optional<ScriptRemark> syntaxError() {
    return syntaxError;
  }

  /** Returns the constructs that only some shells know. */
  public List<Bashism> bashisms() {
    return parsed().bashisms.get();
  }

  /** Only a script that is run keeps its tree. */
  public ParsedScript parsed() {
    if (parsed == null) {
      parsed = parse(text);
    }
    return parsed;
  }
}

package io.kbguard.rules.membership;

import io.kbguard.rules.engine.EngineTerm;
import io.kbguard.rules.model.LifecycleAction;
import io.kbguard.rules.shell.trace.CachedPredicate;
import io.kbguard.rules.shell.trace.Trace;
import io.kbguard.rules.shell.trace.TraceStep;
import io.kbguard.rules.shell.trace.TraceStep.FailureEffect;
import io.kbguard.rules.tree.Node;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Recognises commands that add a member, and commands that wait to be one, for any engine. */
final class MembershipCommands {
  private static final String MEMBER =
      "(?:member|node|peer|server|voter|learner|replica|instance|follower|observer)s?";
  private static final String WRITE =
      "(\\b(POST|PUT)\\b|XPOST|XPUT|curl\\b(?!.{0,400}--get).{0,200}? (-d|--data\\S*) )";
  private static final Pattern ADDS =
      anyOf(
          "\\b" + MEMBER + "[ _/-]?add\\b",
          "\\badd[ _/-]?" + MEMBER + "\\b",
          EngineTerm.ADDS_VOTER.regex(),
          EngineTerm.ADDS_MEMBER.regex(),
          "(?<![a-z])(join|register|enrol+)(?![a-z(]|\\.[a-z])",
          WRITE + ".{0,300}?/" + MEMBER + "\\b",
          "/" + MEMBER + "\\b.{0,300}?" + WRITE);
  private static final Pattern ADMITS = anyOf("\\b(add|admit|attach|accept|invite|promote)\\b");
  private static final Pattern ACCOUNTS = anyOf("\\b(acl|account|user|grant|schema|table)s?\\b");
  // A variable's name and a query's JOIN say nothing of what a command does.
  private static final Pattern NO_VERB = anyOf("\\$\\{\\w+}", "\\bselect\\b.{0,400}\\bjoin\\b");
  private static final Pattern UTILITY =
      Pattern.compile(
          "[ef]?grep|test|\\[\\[?|cat|ls|stat|rm|touch|mkdir|cp|mv|ln|chmod|chown|tail|tee|sleep"
              + "|source|\\.|echo|printf|date|join|trap");
  private static final Pattern LISTS =
      Pattern.compile(
          "(?i)\\b(members?|membership|peers|voters|nodes|quorum)\\b|\\b"
              + MEMBER
              + "[ _-](list|ls)\\b"
              + "|\\blist[ _-]"
              + MEMBER
              + "|cluster[ _-]status|"
              + EngineTerm.LISTS_MEMBERS.regex()
              + "|"
              + EngineTerm.MEMBER_LIST_PATH.regex());
  private static final Pattern OWN_POD =
      Pattern.compile("HOSTNAME|\\bhostname\\b|POD_(NAME|IP|FQDN)\\b|" + EngineTerm.OWN_ID.regex());
  // The filters that fail when they find nothing.
  private static final Pattern FILTER =
      Pattern.compile("(\\S*/)?([ef]?grep |jq .*(-[a-z]*e\\b|--exit)|awk .*\\bexit\\b|test |\\[)");
  private static final Pattern INVERTED =
      Pattern.compile("grep( -\\w+)* -[a-zA-Z]*v\\w* \\S*HOSTNAME");
  private static final Pattern ASKS_ABOUT_ONE =
      Pattern.compile(
          "(?i)(/" + MEMBER + "/|\\b(is|has)[_-]?member\\b|\\bmember (get|show|status) ).*");
  // Neither a variable's name nor a local file is a question to the engine.
  private static final Pattern NO_QUESTION =
      Pattern.compile(
          "\\$\\{\\w+}|(?<![^\\s(])/(?!"
              + EngineTerm.MEMBER_LIST_PATH.regex()
              + ")\\S*/|\\b(cat|kubectl|getent|nslookup|dig)"
              + " [^|;)]*");
  private static final Pattern FILE_TOOL = Pattern.compile("[ef]?grep|test|\\[\\[?|cat|ls|stat");

  private static final Pattern SELECTS =
      Pattern.compile("\\b([ef]?grep|jq|awk|where|WHERE)\\b|\\s(==?|=~|!=)\\s");

  private static final CachedPredicate SAYS_ADD =
      new CachedPredicate(
          text -> ADDS.matcher(NO_VERB.matcher(text).replaceAll("x")).find() || admits(text));

  private MembershipCommands() {}

  private static Pattern anyOf(String... forms) {
    return Pattern.compile(String.join("|", forms), Pattern.CASE_INSENSITIVE);
  }

  /** Whether a trace runs something that adds a member to the engine's list. */
  static boolean addsMember(Trace trace) {
    return trace.work().anyMatch(MembershipCommands::adds);
  }

  private static boolean adds(TraceStep step) {
    return !UTILITY.matcher(step.program()).matches() && SAYS_ADD.test(step.text());
  }

  /** A vaguer verb is enough where the joining pod is its object. */
  private static boolean admits(String command) {
    return command.contains("KB_JOIN_MEMBER_")
        && ADMITS.matcher(command).find()
        && !ACCOUNTS.matcher(command).find();
  }

  /** Whether an action that is no command, but a call, names a join. */
  static boolean callsJoin(LifecycleAction action) {
    Node http = action.node().get("http");
    return ADDS.matcher(http.get("method").text() + " " + http.get("path").text()).find()
        || action.node().get("grpc", "method").text().matches("(?i).*(join|add).*");
  }

  /**
   * Returns the steps that a script cannot get past. In one that starts the engine, they end where
   * it puts what may be the engine in the background.
   */
  static Stream<TraceStep> gates(Trace trace, boolean startsEngine) {
    return trace
        .work()
        .takeWhile(
            step ->
                !startsEngine
                    || step.failureEffect() != FailureEffect.DETACHED
                    || UTILITY.matcher(step.program()).matches())
        .filter(step -> step.failureEffect().blocks());
  }

  /** Whether a step asks the engine for its members, and looks for its own pod among them. */
  static boolean looksForItself(TraceStep step) {
    String own = String.join(" ", step.words());
    Matcher direct = ASKS_ABOUT_ONE.matcher(own);
    if (direct.find() && OWN_POD.matcher(direct.group()).find()) {
      return true;
    }
    if (!FILTER.matcher(own).lookingAt() || INVERTED.matcher(step.text()).find()) {
      return false;
    }
    // A filter's own words count only where they hold a command's output.
    String source =
        step.input() + (own.contains("$(") ? " " + own.substring(own.indexOf("$(")) : "");
    return LISTS.matcher(NO_QUESTION.matcher(source).replaceAll(" ")).find()
        && filtersByOwnPod(step);
  }

  private static boolean filtersByOwnPod(TraceStep step) {
    String text = step.text();
    Matcher filter = SELECTS.matcher(text);
    return filter.find() && OWN_POD.matcher(text.substring(filter.end())).find();
  }

  /** Returns the one of the files that a step cannot do without. */
  static Optional<String> awaitedFile(TraceStep step, Set<String> files) {
    return FILE_TOOL.matcher(step.program()).matches()
        ? step.words().stream().filter(files::contains).findFirst()
        : Optional.empty();
  }
}

package io.kbguard.rules.membership;

import io.kbguard.rules.model.Action;
import io.kbguard.rules.shell.Step;
import io.kbguard.rules.shell.Step.Demand;
import io.kbguard.rules.shell.Trace;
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
  private static final Pattern ADDS =
      Pattern.compile(
          "(?i)\\b"
              + MEMBER
              + "[ _/-]?add\\b|\\badd[ _/-]?"
              + MEMBER
              + "\\b|\\breconfig\\b[^\n"
              + "]{0,200}?\\badd\\b|cluster"
              + " meet\\b|\\brs\\.add\\b|(?<![a-z])(?<!/tmp/)(join|register|enrol+)(?![a-z]|\\.log)|\\b(POST|PUT)\\b[^\n"
              + "]{0,300}?/"
              + MEMBER
              + "\\b|/"
              + MEMBER
              + "\\b[^\n]{0,300}?\\b(POST|PUT)\\b");
  private static final Pattern LISTS =
      Pattern.compile(
          "(?i)\\b(members?|membership|peers|voters|nodes|quorum)\\b|\\b"
              + MEMBER
              + "[ _-](list|ls)\\b"
              + "|\\blist[ _-]"
              + MEMBER
              + "|cluster[ _-]status|\\brs\\.(status|conf)|keeper/config"
              + "|\\bconf\\b.{0,40}\\bnc\\b|zkCli\\S* .{0,80}\\bconfig\\b|voting_view");
  private static final Pattern OWN_POD =
      Pattern.compile("HOSTNAME|\\bhostname\\b|POD_(NAME|IP|FQDN)\\b|myid\\b");
  private static final Pattern FILTER = Pattern.compile("[ef]?grep|jq|awk|test|\\[\\[?");
  private static final Pattern ASKS_ABOUT_ONE =
      Pattern.compile(
          "(?i)(/" + MEMBER + "/|\\b(is|has)[_-]?member\\b|\\bmember (get|show|status) ).*");
  // Neither a variable's name nor a local file is a question to the engine.
  private static final Pattern NO_QUESTION =
      Pattern.compile(
          "\\$\\{\\w+}|(?<![^\\s(])/(?!(zoo)?keeper/config)\\S*/|\\b(cat|kubectl|getent|nslookup|dig)"
              + " [^|;)]*");
  private static final Pattern FILE_TOOL = Pattern.compile("[ef]?grep|test|\\[\\[?|cat|ls|stat");

  private MembershipCommands() {}

  /** Whether a trace runs something that adds a member to the engine's list. */
  static boolean addsMember(Trace trace) {
    return trace
        .work()
        .anyMatch(
            step ->
                !FILE_TOOL.matcher(step.program()).matches() && ADDS.matcher(step.text()).find());
  }

  /** Whether an action that is no command, but a call, names a join. */
  static boolean callsJoin(Action action) {
    Node http = action.node().get("http");
    return ADDS.matcher(http.get("method").text() + " " + http.get("path").text()).find()
        || action.node().get("grpc", "method").text().matches("(?i).*(join|add).*");
  }

  /** Returns the steps that a script cannot get past, up to where it starts something else. */
  static Stream<Step> gates(Trace trace) {
    return trace.steps().stream()
        .takeWhile(step -> step.demand() != Demand.DETACHED)
        .filter(step -> step.demand() != Demand.NONE && !step.followed() && !step.isLogging());
  }

  /** Whether a step asks the engine for its members, and looks for its own pod among them. */
  static boolean looksForItself(Step step) {
    String own = String.join(" ", step.words());
    Matcher direct = ASKS_ABOUT_ONE.matcher(own);
    if (direct.find() && OWN_POD.matcher(direct.group()).find()) {
      return true;
    }
    if (!FILTER.matcher(step.program()).matches()
        || step.words().stream()
            .anyMatch(
                word -> word.matches("-[a-zA-Z]*v[a-zA-Z]*") && step.program().endsWith("grep"))) {
      return false;
    }
    // A filter's own words count only where they hold a command's output.
    String source =
        step.input() + (own.contains("$(") ? " " + own.substring(own.indexOf("$(")) : "");
    return LISTS.matcher(NO_QUESTION.matcher(source).replaceAll(" ")).find()
        && filtersByOwnPod(step);
  }

  private static boolean filtersByOwnPod(Step step) {
    String text = step.text();
    Matcher filter = Pattern.compile("\\b([ef]?grep|jq|awk)\\b|\\s(==?|=~|!=)\\s").matcher(text);
    return filter.find() && OWN_POD.matcher(text.substring(filter.end())).find();
  }

  /** Returns the one of the files that a step cannot do without. */
  static Optional<String> awaitedFile(Step step, Set<String> files) {
    return FILE_TOOL.matcher(step.program()).matches()
        ? step.words().stream().filter(files::contains).findFirst()
        : Optional.empty();
  }
}

package io.kbguard.rules.membership;

import io.kbguard.rules.pod.EntryPoint;
import io.kbguard.rules.shell.trace.CachedPredicate;
import io.kbguard.rules.shell.trace.Trace;
import io.kbguard.rules.shell.trace.TraceStep;
import io.kbguard.rules.tree.Place;
import java.util.Set;
import java.util.regex.Pattern;

/** Tells the commands that do an action's work from those that only help. */
final class ActionCommands {
  private static final Set<String> HELPERS =
      Set.of(
          ("|echo|printf|:|true|false|test|[|[[|set|exit|return|break|continue|shift|trap|source|.|cd"
               + "|read|mapfile|sleep|wait|date|seq|expr|hostname|dirname|basename|pwd|env|printenv"
               + "|cat|tee|head|tail|cut|tr|sort|uniq|wc|sed|awk|grep|egrep|fgrep|jq|xargs|base64|ls|stat"
               + "|mktemp|rm|rmdir|touch|mkdir|cp|mv|ln|chmod|chown|command|type|which|umask|shopt|kill"
               + "|flock|eval|getent|nslookup|logger|sync|md5sum|sha1sum|sha256sum|find|du")
              .split("\\|"));
  private static final String VERBS =
      "add|join|register|meet|reconfig|create|alter|remove|delete|del|drop|forget|leave|decommission"
          + "|deregister|unregister|evict|reset|switchover|failover|takeover|promote|stepdown|transfer"
          + "|move-leader|setuser|POST|PUT";
  private static final Pattern CHANGES =
      Pattern.compile(
          "(?i)(?<![a-z])("
              + VERBS
              + "|XPOST|XPUT|XDELETE)(?![a-z])|format\\b(?![ =])|[a-z]format ");
  private static final Pattern NO_VERB =
      Pattern.compile("\\$\\{\\w++}|(?i)\\bshow create\\b|(?<!\\S)\\S*\\.(sh|log)\\b");

  private static final CachedPredicate SAYS_CHANGE =
      new CachedPredicate(text -> CHANGES.matcher(NO_VERB.matcher(text).replaceAll("x")).find());

  private ActionCommands() {}

  /** Whether a step starts a program that may talk to the engine. */
  static boolean isWork(TraceStep step) {
    return !step.followed() && !step.isLogging() && !HELPERS.contains(step.program());
  }

  /** Whether it is work, and its words say that it changes something. */
  static boolean changes(TraceStep step) {
    return isWork(step) && SAYS_CHANGE.test(step.text());
  }

  /** Whether all of an action's code is in sight. */
  static boolean isInSight(EntryPoint action) {
    return !action.trace().blind() && hasItsScripts(action);
  }

  /** Whether the addon's part of the code is in sight, whatever it sources from the image. */
  static boolean hasItsScripts(EntryPoint action) {
    return action.trace().calls().stream()
        .noneMatch(
            call ->
                action
                    .context()
                    .mountOf(call.path())
                    .filter(
                        mount ->
                            mount.source().isPresent() && !mount.files().containsKey(call.path()))
                    .isPresent());
  }

  /** Whether an action fails on purpose, having done nothing. */
  static boolean refuses(Trace action) {
    return action.firstLive(ActionCommands::isWork).isEmpty()
        && action
            .firstLive(
                step ->
                    step.fails()
                        || (step.program().equals("false") && step.failureEffect().blocks()))
            .isPresent();
  }

  /** Returns a command as it is written. */
  static String written(TraceStep step) {
    Place place = step.place();
    return place.part() == Place.Portion.TEXT
        ? place.node().text().substring(place.start(), place.end()).strip()
        : step.text();
  }
}

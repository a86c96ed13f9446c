package io.kbguard.rules.model;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The variables that KubeBlocks sets by itself, and those that it has stopped setting. */
public final class BuiltInVariables {
  private static final String PREFIX = "KB_";
  private static final Map<String, Pattern> PARAMETERS =
      new TreeMap<>(
          Map.of(
              "memberJoin", Pattern.compile("KB_JOIN_MEMBER_POD_(NAME|FQDN)"),
              "memberLeave", Pattern.compile("KB_LEAVE_MEMBER_POD_(NAME|FQDN)"),
              "switchover", Pattern.compile("KB_SWITCHOVER_(ROLE|(CURRENT|CANDIDATE)_(NAME|FQDN))"),
              "accountProvision", Pattern.compile("KB_ACCOUNT_(NAME|PASSWORD|STATEMENT)"),
              "reconfigure", Pattern.compile("KB_CONFIG_FILES_(CREATED|REMOVED|UPDATED)"),
              "dataDump", Pattern.compile("KB_TARGET_POD_NAME"),
              "shardAdd", Pattern.compile("KB_ADD_SHARD_NAME"),
              "shardRemove", Pattern.compile("KB_REMOVE_SHARD_NAME")));
  private static final Pattern LISTS_OF_1_0 =
      Pattern.compile(
          "KB_CLUSTER_(COMPONENT_)?POD_(NAME|IP|HOST_NAME|HOST_IP)_LIST"
              + "|KB_CLUSTER_COMPONENT_(LIST|DELETING_LIST|UNDELETED_LIST|IS_SCALING_IN)");
  private static final Pattern REMOVED =
      Pattern.compile(
          "KB_(NAMESPACE|CLUSTER_(NAME|UID|UID_POSTFIX_8|COMP_NAME)|COMP_(NAME|REPLICAS)"
              + "|POD_(NAME|UID|FQDN|IPS?|LIST)|PODIPS?|HOST_?IP|NODENAME|SA_NAME"
              + "|TLS_(CERT_PATH|CA_FILE|CERT_FILE|KEY_FILE)|REPLICA_COUNT|LEADER|FOLLOWERS|ITS_\\w+"
              + "|NEW_MEMBER_POD_(NAME|IP)|LEAVE_MEMBER_POD_IP|PRIMARY_POD_FQDN|MEMBER_ADDRESSES"
              + "|(LEADER|CONSENSUS_LEADER|REPLICATION_PRIMARY)_POD_(IP|NAME|FQDN))");

  // No image knows its pod, and no Cluster is expected to say what KubeBlocks already knows.
  private static final Pattern IDENTITY =
      Pattern.compile(
          "(\\w+_)?(POD_(NAME|IP|UID|FQDN|NAMESPACE)|POD_(NAME|FQDN)(S|_LIST)|HOST_IP|NODE_NAME"
              + "|COMP(ONENT)?_(NAME|REPLICAS))|(CLUSTER_)?NAMESPACE");

  private BuiltInVariables() {}

  /** Whether a name is one for the pod, its component or its place, as {@code POD_NAME} is. */
  public static boolean describesThePod(String variable) {
    return IDENTITY.matcher(variable).matches();
  }

  /** Returns the one action that gets a variable as its parameter. */
  public static Optional<String> actionOf(String variable) {
    return PARAMETERS.entrySet().stream()
        .filter(parameter -> parameter.getValue().matcher(variable).matches())
        .map(Map.Entry::getKey)
        .findFirst();
  }

  /** Returns the variables that name the member to a join or a leave. Other actions have none. */
  public static List<String> memberParameters(String action) {
    return switch (action) {
      case "memberJoin" -> List.of("KB_JOIN_MEMBER_POD_NAME", "KB_JOIN_MEMBER_POD_FQDN");
      case "memberLeave" -> List.of("KB_LEAVE_MEMBER_POD_NAME", "KB_LEAVE_MEMBER_POD_FQDN");
      default -> List.of();
    };
  }

  /** Returns the variables that have taken the place of a removed one. */
  public static List<String> successors(String removed) {
    return removed.startsWith("KB_NEW_MEMBER_")
        ? memberParameters("memberJoin")
        : removed.startsWith("KB_LEAVE_MEMBER_")
            ? memberParameters("memberLeave")
            : removed.matches("KB_(LEADER|CONSENSUS_LEADER|REPLICATION_PRIMARY)_POD_\\w+")
                ? List.of("KB_SWITCHOVER_CURRENT_NAME", "KB_SWITCHOVER_CURRENT_FQDN")
                : List.of();
  }

  /** Whether an action gets the variable with each call. */
  public static boolean isParameter(String variable, String action, ReleaseLine line) {
    return actionOf(variable).equals(Optional.of(action))
        || (line == ReleaseLine.V1_0
            && (action.equals("postProvision") || action.equals("preTerminate"))
            && LISTS_OF_1_0.matcher(variable).matches());
  }

  /** Whether only an older KubeBlocks set the variable, or only for certain actions. */
  public static boolean isRemoved(String variable) {
    return variable.startsWith(PREFIX)
        && (REMOVED.matcher(variable).matches() || LISTS_OF_1_0.matcher(variable).matches());
  }
}

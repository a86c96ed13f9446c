package io.kbguard.ensemble.etcd;

/** What changes around etcd's own container: its environment, and its membership actions. */
public final class EtcdPatch {
  /** The variable through which bash reads the join step's list before the addon's start script. */
  public static final String OVERRIDES_VARIABLE = "BASH_ENV";

  /** That list's name in the join step's folder. */
  public static final String OVERRIDES_FILE = "peers.env";

  // Finds the entry of $pod through a voter that has quorum. It needs etcdctl and no other program.
  private static final String FIND_MEMBER =
      """
      peers=$1 port=$2 ca=$3 cert=$4 key=$5
      unset ETCDCTL_ENDPOINTS
      export ETCDCTL_API=3
      scheme=http
      if [ -s "$ca" ] && [ "${CLIENT_TLS:-true}" != false ]; then
        scheme=https
        export ETCDCTL_CACERT="$ca" ETCDCTL_CERT="$cert" ETCDCTL_KEY="$key"
      fi
      ctl() { etcdctl --endpoints="$scheme://$host:$port" --dial-timeout=2s --command-timeout=4s "$@"; }
      entry() {
        while IFS=, read -r id _ name url _ learner; do
          case "$name,$url" in
            " $pod,"* | *"://$pod."* | *"://$pod:"*) echo "$id$learner"; return ;;
          esac
        done
      }
      live=
      IFS=,
      for host in $peers; do
        if [ "${host%%.*}" != "$pod" ] && ctl get health >/dev/null && members=$(ctl member list); then
          live=yes
          break
        fi
      done
      if [ -z "$live" ]; then echo "kbguard: no voter with quorum answers among $peers" >&2; exit 1; fi
      found=$(echo "$members" | entry)
      """;

  private static final String PROMOTE =
      """
      case $found in
        "") echo "kbguard: $pod has not added itself yet; see its init container kbguard-join" >&2; exit 1 ;;
        *" true") ctl member promote "${found%% *}" ;;
        *) echo "kbguard: $pod is a voter" ;;
      esac
      """;

  private static final String REMOVE =
      """
      if [ -n "$found" ]; then ctl member remove "${found%% *}"; else echo "kbguard: $pod is no member"; fi
      """;

  private EtcdPatch() {}

  /**
   * Returns POSIX shell for memberJoin, which promotes a learner and succeeds for a voter. Its
   * arguments are the client port and the three TLS files.
   */
  public static String memberJoin(String peersVariable, String login) {
    return script("KB_JOIN_MEMBER_POD_NAME", peersVariable, login) + PROMOTE;
  }

  /** Returns the same for memberLeave, which removes by name, so that a dead member can leave. */
  public static String memberLeave(String peersVariable, String login) {
    return script("KB_LEAVE_MEMBER_POD_NAME", peersVariable, login) + REMOVE;
  }

  /** Returns the line that logs in with the account in two variables. */
  public static String login(String userVariable, String passwordVariable) {
    return "if [ -n \"${%1$s:-}\" ]; then export ETCDCTL_USER=\"$%1$s:$%2$s\"; fi\n"
        .formatted(userVariable, passwordVariable);
  }

  private static String script(String podVariable, String peersVariable, String login) {
    return "pod=${"
        + podVariable
        + ":?}\nset -- \"$"
        + peersVariable
        + "\" \"$@\"\n"
        + login
        + FIND_MEMBER;
  }
}

package io.kbguard.engines.etcd.inject;

/** What changes around etcd's own container: its environment, and its membership actions. */
public final class EtcdPatch {
  /** The variable through which bash reads the join step's list before the addon's start script. */
  public static final String OVERRIDES_VARIABLE = "BASH_ENV";

  /** That list's name in the join step's folder. */
  public static final String OVERRIDES_FILE = "peers.env";

  /** The addon's variable that is "false" to leave the client port without TLS. */
  public static final String CLIENT_TLS_VARIABLE = "CLIENT_TLS";

  /** The same for the peer port. */
  public static final String PEER_TLS_VARIABLE = "PEER_TLS";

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
      # An address may have passed to another etcd. The member there must have the name that was dialled.
      is_itself() {
        self=$(ctl endpoint status) && members=$(ctl member list) || return 1
        self=${self#*, }
        echo "$members" | (
          while IFS=, read -r id _ name url _; do
            if [ "$id" = "${self%%,*}" ]; then
              case "$name,$url" in
                *"://$host:"*) exit 0 ;;
                *"://${host%%.*}."*) exit 1 ;;
                " ${host%%.*},"*) exit 0 ;;
              esac
            fi
          done
          exit 1
        )
      }
      live= found=
      IFS=,
      for host in $peers; do
        if [ "${host%%.*}" != "$pod" ] && ctl get health >/dev/null && is_itself; then
          # A stray cluster answers too, so an empty result is no reason to stop asking.
          live=$host
          found=$(echo "$members" | entry)
          if [ -n "$found" ]; then break; fi
        fi
      done
      if [ -z "$live" ]; then echo "kbguard: no voter with quorum answers among $peers" >&2; exit 1; fi
      """;

  private static final String PROMOTE =
      """
      case $found in
        "") echo "kbguard: $pod has not added itself yet; see its init container kbguard-join" >&2; exit 1 ;;
        *" true")
          # With authentication on, a follower cannot pass a promotion on. So each voter is tried.
          for host in $peers; do
            if [ "${host%%.*}" != "$pod" ] && is_itself && ctl member promote "${found%% *}"; then exit 0; fi
          done
          exit 1 ;;
        *) echo "kbguard: $pod is a voter" ;;
      esac
      """;

  private static final String REMOVE =
      """
      host=$live
      if [ -n "$found" ]; then ctl member remove "${found%% *}" || exit; else echo "kbguard: $pod is no member"; fi
      # etcd saves the commit of an entry only with the next one, and this read makes one. Without
      # it, a last member that crashes now would wait for ever for the vote of the one that left.
      ctl alarm list >/dev/null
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

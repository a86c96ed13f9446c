package io.kbguard.engines.zookeeper.inject;

/** What must run in ZooKeeper's own container, since init containers do not run at its restarts. */
public final class ZooKeeperPatch {
  /** The variable that points {@code zkServer.sh} at the join step's folder. */
  public static final String HOME_VARIABLE = "ZOOCFGDIR";

  /**
   * POSIX shell that repairs the saved list, rebuilds the config, and runs its arguments. The first
   * one is the addon's {@code zoo.cfg}. Kubernetes would turn two dollar signs into one.
   */
  public static final String START_SCRIPT =
      """
      set -e
      source=$1; shift
      read -r self < "$ZOOCFGDIR/self"
      list=$(sed -n 's/^dynamicConfigFile=//p' "$ZOOCFGDIR/zoo.cfg")
      commit() { sync "$ZOOCFGDIR/tmp" 2>/dev/null || sync; mv -f "$ZOOCFGDIR/tmp" "$1"; }
      if ! grep -q "^${self%%=*}=" "$list"; then
        echo "kbguard: the saved list lacks this server; adding $self"
        { grep '^server[.]' "$list"; echo "$self"; } > "$ZOOCFGDIR/tmp"
        list=$ZOOCFGDIR/members.list
        commit "$list"
      fi
      {
        grep -Ev '^ *(dynamicConfigFile|db[.]autocreate|standaloneEnabled|server[.][0-9]+) *=' "$source"
        printf 'standaloneEnabled=false\\ndb.autocreate=false\\ndynamicConfigFile=%s\\n' "$list"
      } > "$ZOOCFGDIR/tmp"
      commit "$ZOOCFGDIR/zoo.cfg"
      for name in logback.xml log4j.properties java.env zookeeper-env.sh; do
        if [ -f "${source%/*}/$name" ]; then ln -sf "${source%/*}/$name" "$ZOOCFGDIR/$name"; fi
      done
      exec "$@"
      """;

  private ZooKeeperPatch() {}
}

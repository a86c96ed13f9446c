#!/bin/bash
# zkServer.sh [--config FOLDER] start-foreground | status
if [ "$1" = --config ]; then
  ZOOCFGDIR=$2
  shift 2
fi
. /opt/bitnami/zookeeper/bin/zkEnv.sh
set -f
case $1 in
  start-foreground)
    exec java -cp "$CLASSPATH" $SERVER_JVMFLAGS $JVMFLAGS $SMALL_JVM \
      -Dzookeeper.jmx.log4j.disable=true \
      org.apache.zookeeper.server.quorum.QuorumPeerMain "$ZOOCFGDIR/zoo.cfg"
    ;;
  status) echo srvr | nc 127.0.0.1 2181 | grep Mode: ;;
  *) echo "zkServer.sh: $1 is not imitated" >&2 && exit 2 ;;
esac

#!/bin/bash
. /opt/bitnami/zookeeper/bin/zkEnv.sh
set -f
exec java -cp "$CLASSPATH" $CLIENT_JVMFLAGS $JVMFLAGS $SMALL_JVM \
  org.apache.zookeeper.ZooKeeperMain "$@"

#!/bin/bash
# Pod 0 founds, and any other registers as an observer. A pod that finds its files does neither.
set -euo pipefail
. /conf/env.sh
id=$((${HOSTNAME##*-} + 1))
self="server.$id=$HOSTNAME.$DOMAIN:$QUORUM_PORT:$LEADER_PORT"

if [ ! -f /data/conf/zoo.cfg ] || [ ! -f /data/zoo.cfg.dynamic ]; then
  echo $id >/data/myid
  if [ $id = 1 ]; then
    echo "$self:participant;$CLIENT_PORT" >/data/zoo.cfg.dynamic
  else
    list=$(zkCli.sh -server "$CLIENT_HOST:$CLIENT_PORT" reconfig -add "$self:observer;$CLIENT_PORT")
    grep ^server <<<"$list" >/data/zoo.cfg.dynamic
  fi
  mkdir -p /data/conf
  cp /conf/zoo.cfg /data/conf/
fi
cp /opt/bitnami/zookeeper/conf/logback.xml /data/conf/
exec zkServer.sh --config /data/conf start-foreground

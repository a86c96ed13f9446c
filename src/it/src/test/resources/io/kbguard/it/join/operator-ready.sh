#!/bin/bash
# A participant is ready. A listed observer promotes itself, and an unlisted server stays unready.
. /conf/env.sh
id=$((${HOSTNAME##*-} + 1))
reconfig() { zkCli.sh -server "$CLIENT_HOST:$CLIENT_PORT" reconfig "$@"; }

# With no active ensemble, any running server is ready, so that the next pod can be created.
if echo srvr | nc 127.0.0.1 "$CLIENT_PORT" | grep -q "not currently serving"; then exit 0; fi

entry=$(echo conf | nc 127.0.0.1 "$CLIENT_PORT" | grep "^server.$id=")
case $entry in
  *:participant*) exec rm -f /tmp/promotion ;;
  # ZooKeeper makes no observer a participant in one step.
  *:observer*) echo "${entry/:observer/:participant}" >/tmp/promotion && reconfig -remove $id ;;
  *) [ ! -f /tmp/promotion ] || reconfig -add "$(cat /tmp/promotion)" ;;
esac
exit 1

#!/bin/sh
set -eu
id=${KB_JOIN_MEMBER_POD_NAME##*-}
zkCli.sh -server "${PEERS%%,*}:2181" \
  reconfig -add "server.$id=$KB_JOIN_MEMBER_POD_FQDN:2888:3888;2181"

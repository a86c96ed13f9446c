#!/bin/sh
set -eu
zkCli.sh -server "${PEERS%%,*}:2181" reconfig -remove "${KB_LEAVE_MEMBER_POD_NAME##*-}"

#!/bin/sh
. /scripts/common.sh
store --host "$(first_peer)" member add "$KB_JOIN_MEMBER_POD_FQDN"

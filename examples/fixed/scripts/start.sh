#!/bin/sh
set -eu
echo "${POD_NAME##*-}" >/data/myid
exec zkServer.sh start-foreground

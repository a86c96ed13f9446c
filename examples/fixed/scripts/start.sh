#!/bin/sh
set -eu
echo "${POD_NAME##*-}" >/data/myid
exec zkServer.sh --config /conf start-foreground

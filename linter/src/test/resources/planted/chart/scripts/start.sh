#!/bin/bash
set -e
. /scripts/common.sh
prepare_folders() {
  mkdir -p /data/log
}
prepare_folders
exec store --listen "$LISTEN" --seed "$(first_peer)"

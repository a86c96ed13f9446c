#!/bin/bash
set -eo pipefail
export PATH="$PATH:$DP_DATASAFED_BIN_PATH"
export DATASAFED_BACKEND_BASE_PATH="$DP_BACKUP_BASE_PATH"
store dump --host "$DP_DB_HOST" | datasafed push - all.dump
echo '{}' > "$DP_BACKUP_INFO_FILE"

package io.kbguard.ensemble.safety;

import java.util.Locale;

/** Why a plan is refused. Each has its section in docs/runbook.md. */
public enum DenialReason {
  QUORUM,
  NO_QUORUM,
  ELECTING,
  BUSY,
  SPLIT,
  STRAY,
  SILENT,
  NO_MEMBER_LEAVE,
  LAST_MEMBER,
  UNSAFE_JOIN,
  JOIN_DEADLOCK,
  FIXED_MEMBERS,
  CANDIDATE,
  SAFE_MODE,
  MISSING_BLOCKS,
  REPLICATION,
  NO_ROOM,
  SIZE_ZNODE,
  OVERRIDE_FORBIDDEN,
  LAST_COPY,
  LAST_WORKING_MEMBER,
  MINORITY_LIST,
  UNSAFE_UPGRADE,
  NO_FAILOVER,
  BLOCKED_COMMITS,
  SHARD_HANDOVER,
  NOT_CHECKED;

  /** Returns the name by which users know it. It never changes. */
  public String id() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}

package io.kbguard.it.databases;

/** Servers that commit by a vote: Group Replication or Galera. */
abstract class MySqlGroup extends MySqlServers {
  MySqlGroup(boolean mariaDb) {
    super(mariaDb);
  }

  /** Takes a server out of the group, and leaves it running. */
  abstract void leave(int ordinal);

  /** Whether a server has given up on reaching a majority. */
  abstract boolean hasLostQuorum(int ordinal);
}

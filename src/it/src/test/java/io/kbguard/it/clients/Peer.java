package io.kbguard.it.clients;

import java.io.IOException;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;

/** A client that talks to one server and no other. It shares no code with kbguard's own probes. */
public interface Peer extends AutoCloseable {
  /** Where a write landed. No two writes to one cluster have the same position. */
  record Receipt(String cluster, long position) {}

  Receipt write(String key) throws IOException;

  /** Returns all keys, once the server has caught up with its leader. */
  Set<String> keys() throws IOException;

  /** Returns the role of each listed member, by its host name: voter or learner. */
  Map<String, String> members() throws IOException;

  /** Returns the term or epoch, if this server believes that it leads. */
  OptionalLong leads() throws IOException;

  @Override
  void close();
}

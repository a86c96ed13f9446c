package io.kbguard.engines.zookeeper.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kbguard.engines.zookeeper.config.QuorumConfig;
import io.kbguard.ensemble.probe.UnusableReplyException;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.OptionalLong;

/**
 * Asks a server for its vote. A server without a leader shows its member list nowhere else, and
 * ZooKeeper has no client for this port. It answers a caller that is no voter at once, and counts
 * nothing that such a caller sends.
 */
final class ElectionPort {
  /** Of two servers, the one with the greater id keeps the connection that it opened. */
  private static final long CALLER_ID = Long.MAX_VALUE - 1;

  /** State, proposed leader, its zxid, round, its epoch, and the format's version. */
  private static final int VOTE_BYTES = 40;

  private static final int LONGEST_REPLY = 256 << 10;
  private static final int LOOKING = 0;

  private ElectionPort() {}

  static PeerStatus ask(String host, int port, int millis) throws IOException {
    try (Socket socket = new Socket(Proxy.NO_PROXY)) {
      socket.connect(new InetSocketAddress(host, port), millis);
      socket.setSoTimeout(millis);
      ByteBuffer request = ByteBuffer.allocate(Long.BYTES + Integer.BYTES + VOTE_BYTES);
      socket.getOutputStream().write(request.putLong(CALLER_ID).putInt(VOTE_BYTES).array());
      DataInputStream reply = new DataInputStream(socket.getInputStream());
      int length = reply.readInt();
      if (length < 0 || length > LONGEST_REPLY) {
        throw new UnusableReplyException("it sends no vote");
      }
      return parse(host, reply.readNBytes(length));
    }
  }

  static PeerStatus parse(String host, byte[] reply) throws UnusableReplyException {
    int listAt = VOTE_BYTES + Integer.BYTES;
    if (reply.length < listAt) {
      throw new UnusableReplyException("its vote has no member list");
    }
    ByteBuffer vote = ByteBuffer.wrap(reply);
    boolean looking = vote.getInt() == LOOKING;
    long proposed = vote.getLong();
    long zxid = vote.getLong();
    // A server that has never had a leader proposes itself, with its own last zxid.
    boolean empty = looking && zxid == -1;
    return new PeerStatus(
        host,
        empty ? OptionalLong.of(proposed) : OptionalLong.empty(),
        QuorumConfig.parse(new String(reply, listAt, reply.length - listAt, UTF_8)),
        false,
        empty ? -1 : PeerStatus.UNKNOWN);
  }
}

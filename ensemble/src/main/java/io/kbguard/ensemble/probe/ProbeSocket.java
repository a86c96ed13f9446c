package io.kbguard.ensemble.probe;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;

/** A socket for a client library. It ends with its {@link ProbeRun}, and limits each reply. */
public final class ProbeSocket extends Socket {
  private final int most;
  private long received;

  private ProbeSocket(int most) {
    super(Proxy.NO_PROXY);
    this.most = most;
  }

  /** Connects without TLS. A reply must have no more than {@code most} bytes. */
  public static ProbeSocket open(ProbeRun run, Endpoint endpoint, int most) throws IOException {
    ProbeSocket socket = new ProbeSocket(most);
    run.closeAtEnd(socket);
    socket.connect(new InetSocketAddress(endpoint.host(), endpoint.port()), run.millisLeft());
    socket.setSoTimeout(run.millisLeft());
    socket.setTcpNoDelay(true);
    return socket;
  }

  /** Returns the socket to talk over, after a handshake if the endpoint has TLS. */
  public Socket secured(Endpoint endpoint) throws IOException {
    return endpoint.tls().isPresent() ? endpoint.tls().get().over(this, endpoint.host()) : this;
  }

  /** Starts the count for the next reply. */
  public void expectReply() {
    received = 0;
  }

  @Override
  public InputStream getInputStream() throws IOException {
    return new FilterInputStream(super.getInputStream()) {
      @Override
      public int read() throws IOException {
        count(1);
        return in.read();
      }

      @Override
      public int read(byte[] buffer, int offset, int length) throws IOException {
        return count(in.read(buffer, offset, length));
      }
    };
  }

  private int count(int bytes) throws UnusableReplyException {
    received += bytes;
    if (received > most) {
      throw UnusableReplyException.longerThan(most);
    }
    return bytes;
  }
}

package io.kbguard.engines.mysql;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;

/** Hands the driver the probe's own socket. The driver takes a factory only by its class name. */
public final class OpenSocketFactory extends SocketFactory {
  static final ThreadLocal<@Nullable Socket> NEXT = new ThreadLocal<>();

  @Override
  public Socket createSocket() throws IOException {
    Socket socket = NEXT.get();
    NEXT.remove();
    if (socket == null) {
      throw new IOException("a probe dials each member once");
    }
    return socket;
  }

  @Override
  public Socket createSocket(String host, int port) throws IOException {
    return createSocket();
  }

  @Override
  public Socket createSocket(String host, int port, InetAddress local, int localPort)
      throws IOException {
    return createSocket();
  }

  @Override
  public Socket createSocket(InetAddress host, int port) throws IOException {
    return createSocket();
  }

  @Override
  public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort)
      throws IOException {
    return createSocket();
  }
}

package io.kbguard.ensemble.probe;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.util.Optional;

/** A protocol in which a client sends some text, and the server answers and closes. */
public final class TextExchange {
  private TextExchange() {}

  /** Returns the reply, which must have fewer than {@code most} bytes. */
  public static String whole(
      ProbeRun run, String host, int port, Optional<Tls> tls, String request, int most)
      throws IOException {
    byte[] reply = exchange(run, new InetSocketAddress(host, port), tls, request, most);
    if (reply.length >= most) {
      throw UnusableReplyException.longerThan(most);
    }
    return new String(reply, UTF_8);
  }

  /** Returns the first {@code length} bytes of the reply. */
  public static String beginning(
      ProbeRun run, String host, int port, Optional<Tls> tls, String request, int length)
      throws IOException {
    return new String(
        exchange(run, new InetSocketAddress(host, port), tls, request, length), UTF_8);
  }

  private static byte[] exchange(
      ProbeRun run, InetSocketAddress address, Optional<Tls> tls, String request, int length)
      throws IOException {
    try (Socket plain = new Socket(Proxy.NO_PROXY)) {
      run.closeAtEnd(plain);
      plain.connect(address, run.millisLeft());
      plain.setSoTimeout(run.millisLeft());
      try (Socket socket =
          tls.isPresent() ? tls.get().over(plain, address.getHostString()) : plain) {
        socket.getOutputStream().write(request.getBytes(UTF_8));
        return socket.getInputStream().readNBytes(length);
      }
    }
  }
}

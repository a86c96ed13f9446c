package io.kbguard.it.guard;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kbguard.it.harness.Identity;
import io.kbguard.it.harness.KbguardServer;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;

/** Bodies that lack their last byte, and so fill the memory of {@code /guard} for up to 10 s. */
final class StalledUploads implements AutoCloseable {
  private static final int COUNT = 6;
  private static final int SIZE = 8 << 20;

  private final List<Socket> sockets = new ArrayList<>();

  void sendTo(KbguardServer server) throws IOException {
    URI url = server.url("/guard");
    String head = "POST /guard HTTP/1.1\r\nHost: kbguard\r\nContent-Length: " + SIZE + "\r\n\r\n";
    for (int each = 0; each < COUNT; each++) {
      Socket socket =
          Identity.shared()
              .client()
              .sslContext()
              .getSocketFactory()
              .createSocket(url.getHost(), url.getPort());
      sockets.add(socket);
      socket.getOutputStream().write(head.getBytes(UTF_8));
      socket.getOutputStream().write(new byte[SIZE - 1]);
    }
  }

  @Override
  public void close() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
  }
}

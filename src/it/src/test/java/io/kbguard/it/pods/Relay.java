package io.kbguard.it.pods;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.Callable;

/** Passes connections from the bridge's address to a port on the machine's loopback address. */
final class Relay implements AutoCloseable {
  private final ServerSocket listener;

  Relay(String address, int target) {
    listener = Host.io(() -> new ServerSocket(0, 50, InetAddress.getByName(address)));
    background(
        () -> {
          while (true) {
            Socket from = listener.accept();
            background(() -> connect(from, target));
          }
        });
  }

  private static long connect(Socket accepted, int target) throws IOException {
    try (Socket from = accepted;
        Socket to = new Socket(InetAddress.getLoopbackAddress(), target)) {
      background(
          () -> {
            try {
              return from.getInputStream().transferTo(to.getOutputStream());
            } finally {
              to.shutdownOutput();
            }
          });
      return to.getInputStream().transferTo(from.getOutputStream());
    }
  }

  /** A closed socket is the usual end of such work, so its failure is dropped. */
  private static void background(Callable<Long> work) {
    Thread thread = new Thread(new java.util.concurrent.FutureTask<>(work), "relay");
    thread.setDaemon(true);
    thread.start();
  }

  int port() {
    return listener.getLocalPort();
  }

  @Override
  public void close() {
    try {
      listener.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

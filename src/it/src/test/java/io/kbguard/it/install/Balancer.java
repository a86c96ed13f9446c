package io.kbguard.it.install;

import io.kbguard.it.harness.Scratch;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A Service as kube-proxy makes it: each new connection goes to the next endpoint, and stays. */
final class Balancer implements AutoCloseable {
  private final int port = Scratch.freePort();
  private final ServerSocket listener =
      new ServerSocket(port, 50, InetAddress.getLoopbackAddress());
  private final List<Integer> endpoints = new CopyOnWriteArrayList<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();

  Balancer() throws IOException {
    threads.submit(this::accept);
  }

  int port() {
    return port;
  }

  List<Integer> endpoints() {
    return endpoints;
  }

  private Void accept() throws IOException {
    for (int turn = 0; ; turn++) {
      Socket client = listener.accept();
      List<Integer> now = List.copyOf(endpoints);
      if (now.isEmpty()) {
        client.close();
      } else {
        int endpoint = now.get(turn % now.size());
        threads.submit(() -> relay(client, endpoint));
      }
    }
  }

  private long relay(Socket client, int endpoint) throws IOException {
    try (client;
        Socket server = new Socket(InetAddress.getLoopbackAddress(), endpoint)) {
      threads.submit(
          () -> {
            try (server) {
              return client.getInputStream().transferTo(server.getOutputStream());
            }
          });
      return server.getInputStream().transferTo(client.getOutputStream());
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }
}

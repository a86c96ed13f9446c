package io.kbguard.ensemble.probe;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;

/**
 * Loads a client library before the first deadline starts. On a busy machine the loading alone can
 * outlast a probe, and every healthy member would seem silent.
 */
public final class ClientWarmUp {
  /** A client's attempt on an address, which fails. */
  public interface Attempt {
    void make(InetSocketAddress address) throws IOException, InterruptedException;
  }

  private final Attempt attempt;
  private boolean done;

  public ClientWarmUp(Attempt attempt) {
    this.attempt = attempt;
  }

  /** Makes the attempt on a port of this process that hangs up, unless that has been done. */
  public synchronized void ensureDone() throws InterruptedException {
    if (done) {
      return;
    }
    try (ServerSocket own = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Thread listener = new Thread(() -> hangUp(own), "kbguard-probe");
      listener.setDaemon(true);
      listener.start();
      attempt.make(
          new InetSocketAddress(own.getInetAddress().getHostAddress(), own.getLocalPort()));
    } catch (IOException expected) {
      // The classes are loaded all the same.
    }
    done = true;
  }

  private static void hangUp(ServerSocket own) {
    try (Socket caller = own.accept()) {
      caller.getInputStream().skipNBytes(1);
    } catch (IOException e) {
      // The attempt has ended first.
    }
  }
}

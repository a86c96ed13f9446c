package io.kbguard.it.join;

import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.KbguardServer;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestWatcher;

/** The kbguard server of a test class. It is up when a test begins, and its webhook fails open. */
final class Guard implements BeforeEachCallback, AfterAllCallback, TestWatcher {
  private static final String[] ARGUMENTS = {"--image", "example.invalid/kbguard:test"};

  private KbguardServer server;
  private boolean down;

  @Override
  public void beforeEach(ExtensionContext context) {
    if (server == null) {
      server = KbguardServer.start(ApiServer.shared(), ARGUMENTS).mutating("Ignore");
    }
    start();
  }

  void start() {
    if (down) {
      server.restart(ARGUMENTS);
      down = false;
    }
  }

  void stop() {
    server.stop();
    down = true;
  }

  @Override
  public void testFailed(ExtensionContext context, Throwable cause) {
    if (server != null) {
      System.err.println("The kbguard server's log:\n" + server.log());
    }
  }

  @Override
  public void afterAll(ExtensionContext context) {
    if (server != null) {
      server.close();
    }
    server = null;
    down = false;
  }
}

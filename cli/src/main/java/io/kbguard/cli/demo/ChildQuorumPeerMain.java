package io.kbguard.cli.demo;

import java.io.IOException;
import java.io.OutputStream;
import org.apache.zookeeper.server.quorum.QuorumPeerMain;

/** A ZooKeeper server that ends with its parent, even if that is killed outright. */
public final class ChildQuorumPeerMain {
  private ChildQuorumPeerMain() {}

  public static void main(String[] arguments) {
    Thread parentWatch = new Thread(ChildQuorumPeerMain::haltWithParent);
    parentWatch.setDaemon(true);
    parentWatch.start();
    QuorumPeerMain.main(arguments);
  }

  private static void haltWithParent() {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      // A broken pipe means the same as a closed one.
    }
    Runtime.getRuntime().halt(1);
  }
}

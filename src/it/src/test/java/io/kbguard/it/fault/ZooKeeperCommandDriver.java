package io.kbguard.it.fault;

import io.kbguard.ensemble.join.JoinProgress;
import io.kbguard.it.harness.Daemon;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.io.IOException;
import java.nio.file.Path;

/** Runs the step as an init container does, through {@code kbguard join}. */
class ZooKeeperCommandDriver extends ZooKeeperDriver {
  ZooKeeperCommandDriver(Path hosts) {
    super(hosts);
  }

  /** Returns the command, with the files that it reads in place. */
  Program command(Member member) {
    return Program.of(Tools.KBGUARD, "join", "--engine=zookeeper", "--pod=" + member.name())
        .with("--peers-var=PEERS", "--config-file=" + render(member), "--home=" + home(member))
        .env("PEERS", String.join(",", member.peers()));
  }

  @Override
  public String join(Member member, JoinProgress progress)
      throws IOException, InterruptedException {
    Daemon step =
        command(member)
            .with("--permit=" + member.permit())
            .with("--termination-log=" + member.folder().resolve("termination-log"))
            .env("KBGUARD_JAVA_OPTS", "-Djdk.net.hosts.file=" + hosts)
            .start(Scratch.folder("step").resolve("log"));
    try {
      while (ProcessHandle.of(step.pid()).isPresent()) {
        if (lastLine(step).contains("waiting: ")) {
          progress.waiting(lastLine(step));
        }
        Thread.sleep(100);
      }
    } finally {
      step.kill();
    }
    if (!lastLine(step).startsWith("kbguard join: ZooKeeper server")) {
      throw new IOException(step.log());
    }
    return lastLine(step);
  }

  private static String lastLine(Daemon step) {
    return step.log().lines().reduce("", (earlier, later) -> later);
  }
}

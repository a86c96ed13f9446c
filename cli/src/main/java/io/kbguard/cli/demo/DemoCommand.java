package io.kbguard.cli.demo;

import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code kbguard demo}. */
@Command(
    name = "demo",
    description =
        "Show a failed scale-out, its cure, and a refused restart, on real ZooKeeper servers on"
            + " 127.0.0.1. It needs no cluster.")
public final class DemoCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;

  @Override
  public Integer call() throws IOException, InterruptedException {
    Demo.run(spec.commandLine().getOut());
    return 0;
  }
}

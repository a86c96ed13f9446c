package io.kbguard.it.fault;

import io.kbguard.ensemble.join.JoiningPod;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.nio.file.Files;
import java.nio.file.Path;

/** ZooKeeper in the layout of the Pravega operator: one volume, and ids that count from 1. */
final class PravegaDriver extends ZooKeeperCommandDriver {
  PravegaDriver(Path hosts) {
    super(hosts);
  }

  @Override
  Program command(Member member) {
    Scratch.write(
        source(member).resolveSibling("env.sh"),
        "DOMAIN=%s\nCLUSTER_SIZE=%d\n".formatted(domain(member), member.peers().size()));
    Scratch.write(
        source(member),
        Scratch.read(render(member)).replaceAll("(?m)^(dataLogDir|dynamicConfigFile)=.*\n", ""));
    return Program.of(Tools.KBGUARD, "join", "--engine=pravega", "--pod=" + member.name())
        .with("--config-file=" + source(member), "--home=" + member.folder().resolve("data"));
  }

  /** As the operator's script does, writes the first config unless the volume has one. */
  @Override
  public Program server(Member member) {
    Path data = member.folder().resolve("data");
    Path config = data.resolve("conf/zoo.cfg");
    if (!Files.exists(config)) {
      String list = entry(member.peers().get(0), "participant") + "\n";
      if (member.ordinal() > 0) {
        list += entry(member.host(), "observer") + "\n";
      }
      String settings = Scratch.read(source(member));
      Scratch.write(data.resolve("myid"), String.valueOf(member.ordinal() + 1));
      Path listFile = Scratch.write(data.resolve("zoo.cfg.dynamic"), list);
      Scratch.write(config, settings + "dynamicConfigFile=" + listFile + "\n");
    }
    return server(Program.of(), config);
  }

  @Override
  public void memberJoin(Member joiner, Member through) throws Exception {
    connect(joiner).close();
    try (ZooKeeperClient client = new ZooKeeperClient(through)) {
      client.reconfigure(entry(joiner.host(), "participant"), null);
    }
  }

  private static String domain(Member member) {
    return member.host().substring(member.name().length() + 1);
  }

  private static String entry(String host, String role) {
    return "server.%d=%s:2888:3888:%s;%2$s:2181"
        .formatted(JoiningPod.ordinalIn(host).orElse(0) + 1, host, role);
  }
}

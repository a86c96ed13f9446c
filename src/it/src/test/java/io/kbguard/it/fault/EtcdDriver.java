package io.kbguard.it.fault;

import io.kbguard.engines.etcd.client.EtcdClient;
import io.kbguard.engines.etcd.inject.EtcdPatch;
import io.kbguard.engines.etcd.join.EtcdFiles;
import io.kbguard.engines.etcd.join.EtcdJoin;
import io.kbguard.engines.etcd.join.PeerAddresses;
import io.kbguard.ensemble.join.JoinProgress;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Result;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** etcd with its log on a second volume, so that either half of its data can be lost or old. */
public final class EtcdDriver implements Driver {
  private static final Pattern FAILURE =
      Pattern.compile("permanently removed|panic|\"level\":\"fatal\"");

  /** Takes the member list from PEERS, and only the cluster's state from the step's config. */
  private static final String START =
      """
      state=$(sed -n "s/^initial-cluster-state: '\\(.*\\)'/\\1/p" data/etcd.conf)
      for host in ${PEERS//,/ }; do members+=,${host%%.*}=http://$host:2380; done
      exec "$@" --initial-cluster-state "${state:-new}" --initial-cluster "${members#,}"
      """;

  @Override
  public List<String> volumes() {
    return List.of("data", "log");
  }

  @Override
  public boolean allowsOrderedStart() {
    return false;
  }

  @Override
  public String join(Member member, JoinProgress progress) throws Exception {
    Path folder = member.folder();
    Path template = Scratch.write(folder.resolve("template"), "wal-dir: " + walDir(member) + "\n");
    return new EtcdJoin(
            new PeerAddresses(member.pod(), "PEERS", List.of(), "http", 2380),
            new EtcdFiles(
                dataDir(member),
                folder.resolve("data/etcd.conf"),
                Optional.of(template),
                overrides(member),
                List.of()),
            Optional.of(new EtcdClient(2379, Optional.empty(), Optional.empty())),
            progress)
        .run();
  }

  @Override
  public Program server(Member member) {
    return Program.of("bash", "-c", START, "start", Tools.find("etcd"), "--name", member.name())
        .with("--data-dir", dataDir(member), "--wal-dir", walDir(member), "--logger=zap")
        .with("--snapshot-count=40", "--strict-reconfig-check=false")
        .with("--listen-peer-urls", "http://" + member.address() + ":2380")
        .with("--listen-client-urls", "http://" + member.address() + ":2379")
        .with("--initial-advertise-peer-urls", "http://" + member.host() + ":2380")
        .with("--advertise-client-urls", "http://" + member.host() + ":2379")
        .env("PEERS", String.join(",", member.peers()))
        .env(EtcdPatch.OVERRIDES_VARIABLE, overrides(member))
        .in(member.folder());
  }

  @Override
  public boolean needsNewPod(String output) {
    return FAILURE.matcher(output).find();
  }

  @Override
  public void memberJoin(Member joiner, Member through) throws IOException {
    act(EtcdPatch.memberJoin("PEERS", ""), "KB_JOIN_MEMBER_POD_NAME", joiner);
  }

  @Override
  public void memberLeave(Member leaver, Member through) throws IOException {
    act(EtcdPatch.memberLeave("PEERS", ""), "KB_LEAVE_MEMBER_POD_NAME", leaver);
  }

  @Override
  public Client connect(Member member) {
    return new EtcdGateway(member.address());
  }

  private static void act(String script, String variable, Member member) throws IOException {
    Result result =
        Program.of("sh", "-c", script, "action", 2379)
            .env(
                "PATH",
                Tools.find("etcdctl").getParent() + File.pathSeparator + System.getenv("PATH"))
            .env("PEERS", String.join(",", member.peers()))
            .env(variable, member.name())
            .run();
    if (!result.succeeded()) {
      throw new IOException(result.text());
    }
  }

  private static Path dataDir(Member member) {
    return member.folder().resolve("data/default.etcd");
  }

  private static Path walDir(Member member) {
    return member.folder().resolve("log/wal");
  }

  private static Path overrides(Member member) {
    return member.folder().resolve("data/kbguard").resolve(EtcdPatch.OVERRIDES_FILE);
  }
}

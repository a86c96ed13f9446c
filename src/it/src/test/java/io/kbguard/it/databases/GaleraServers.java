package io.kbguard.it.databases;

import io.kbguard.it.guard.Node;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/** MariaDB with Galera. */
final class GaleraServers extends MySqlGroup {
  private final int groupPort = Scratch.freePort();
  private final int transferPort = Scratch.freePort();
  private final int snapshotPort = Scratch.freePort();

  GaleraServers() {
    super(true);
  }

  @Override
  String engine() {
    return "galera";
  }

  @Override
  List<String> flags(int ordinal) {
    boolean founds = ordinal == 0 && !Files.exists(node(0).folder.resolve("log"));
    String peers =
        ordinals()
            .mapToObj(each -> subnet.address(each) + ":" + groupPort)
            .collect(Collectors.joining(","));
    return List.of(
        "--wsrep-on=ON",
        "--wsrep-provider=" + Tools.fromDebian("/usr/lib/galera/libgalera_smm.so", "galera-4"),
        "--wsrep-cluster-address=gcomm://" + peers,
        "--wsrep-node-address=" + subnet.address(ordinal) + ":" + groupPort,
        "--wsrep-sst-receive-address=" + subnet.address(ordinal) + ":" + snapshotPort,
        "--wsrep-new-cluster=" + founds,
        "--wsrep-provider-options=gmcast.listen_addr=tcp://%s:%d;ist.recv_addr=%1$s:%d;gcache.size=16M;evs.suspect_timeout=PT3S;evs.inactive_timeout=PT6S;evs.install_timeout=PT3S"
            .formatted(subnet.address(ordinal), groupPort, transferPort));
  }

  /** The scripts that copy a node's data come from the server's package, which is only unpacked. */
  @Override
  Program launcher(Path server) {
    Tools.fromDebian("/usr/bin/rsync", "rsync");
    Path scripts = Tools.unpackedFromDebian("mariadb-server").resolve("usr/bin");
    return Node.confined(server).env("PATH", scripts + ":/usr/sbin:" + System.getenv("PATH"));
  }

  @Override
  void connect() {
    ordinals().forEach(this::awaitSynced);
  }

  private String status(int ordinal, String name) {
    return sql(ordinal, "SHOW STATUS LIKE 'wsrep_" + name + "'");
  }

  private void awaitSynced(int ordinal) {
    await(
        ordinal,
        () ->
            status(ordinal, "local_state_comment").equals("Synced")
                && status(ordinal, "cluster_size").equals("3"));
  }

  @Override
  void leave(int ordinal) {
    sql(ordinal, "SET GLOBAL wsrep_provider_options = 'gmcast.isolate=1'");
    await(
        ordinal,
        () -> hasLostQuorum(ordinal) && status((ordinal + 1) % size, "cluster_size").equals("2"));
  }

  @Override
  boolean hasLostQuorum(int ordinal) {
    return !status(ordinal, "cluster_status").equals("Primary");
  }

  /** A write through a node that is shutting down could hang for longer than a roll takes. */
  @Override
  boolean write() {
    return writeTo(node(0).isStarted() ? 0 : 1, "steady");
  }
}

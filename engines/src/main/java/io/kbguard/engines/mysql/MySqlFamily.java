package io.kbguard.engines.mysql;

import io.kbguard.cluster.component.DefinitionProfile;
import io.kbguard.cluster.component.GuardedEngine;
import io.kbguard.ensemble.Engine;
import io.kbguard.ensemble.safety.MembershipPolicy;
import io.kbguard.rules.engine.EngineEvidence;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * What MySQL, MariaDB and Galera have in common: a port, an account, and how they are recognised.
 */
abstract class MySqlFamily implements Engine, GuardedEngine {
  private static final int GALERA_PORT = 4567;
  private static final Pattern IMAGE =
      Pattern.compile("(mysql|mariadb|percona)(-server|-galera|-xtradb-cluster)?");
  private static final Pattern SERVER =
      Pattern.compile("(^|[\\s\"'/])(mysqld|mariadbd)(_safe)?(\\s+-|$)");

  /** Forks that replicate by Paxos speak MySQL's protocol, and have none of its replication. */
  private static final Pattern CONSENSUS =
      Pattern.compile("(?m)(^\\s*|--)(loose[_-])?(consensus[_-]|cluster[_-]info\\b)");

  private static final Pattern GALERA =
      Pattern.compile(
          "(?im)(^\\s*|--)wsrep[_-](on\\s*=\\s*(on|1)|provider\\s*=\\s*/|cluster[_-]address|new[_-]cluster)");
  private static final Pattern GALERA_IMAGE = Pattern.compile(".*-(galera|xtradb-cluster)");

  private final boolean galera;

  MySqlFamily(boolean galera) {
    this.galera = galera;
  }

  @Override
  public final String id() {
    return galera ? "galera" : "mysql";
  }

  @Override
  public final ClientPort clientPort() {
    return new ClientPort("mysql", 3306);
  }

  @Override
  public final List<ClientPort> clientPorts(boolean tls) {
    return List.of(clientPort(), new ClientPort("mariadb", clientPort().number()));
  }

  @Override
  public final boolean hasVoters() {
    return galera;
  }

  @Override
  public final Optional<String> usualUser() {
    return Optional.of("root");
  }

  /** A member votes once it has caught up, and a group forgets one that shuts down. */
  @Override
  public final MembershipPolicy membership(MembershipPolicy ofAddon) {
    return ofAddon.catchingUpFirst().leaving(true);
  }

  @Override
  public final boolean leaveAsksLeaver(DefinitionProfile profile, boolean runsInItsPod) {
    return false;
  }

  @Override
  public final boolean runsIn(EngineEvidence evidence) {
    boolean runs =
        evidence.hasImage(IMAGE)
            ? evidence.hasNoCommand()
                || evidence.hasPort(clientPort().number())
                || evidence.mentions(SERVER)
            : evidence.mentions(SERVER)
                && !evidence.hasConfig(CONSENSUS)
                && !evidence.mentions(CONSENSUS);
    return runs
        && galera
            == (evidence.hasConfig(GALERA)
                || evidence.mentions(GALERA)
                || evidence.hasImage(GALERA_IMAGE)
                || evidence.hasPort(GALERA_PORT));
  }
}

package io.kbguard.engines.mongodb;

import io.kbguard.cluster.component.GuardedEngine;
import io.kbguard.ensemble.Engine;
import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.safety.MembershipPolicy;
import io.kbguard.ensemble.safety.Snapshot;
import io.kbguard.rules.engine.EngineEvidence;
import java.util.Optional;
import java.util.regex.Pattern;

/** A MongoDB replica set: on its own, as a shard, or as the config servers. */
public final class MongoDbEngine implements Engine, GuardedEngine {
  private static final Pattern IMAGE =
      Pattern.compile("mongo|(percona-server-)?mongodb(-(community|enterprise)-server)?");
  private static final Pattern SERVER = Pattern.compile("(^|[\\s\"'=/])mongod(\\s+-|$)");
  private static final Pattern RUNS_ROUTER = Pattern.compile("\\bmongos\\s+-");
  private static final Pattern ROUTER = Pattern.compile("\\bmongos\\b");

  @Override
  public String id() {
    return "mongodb";
  }

  @Override
  public ClientPort clientPort() {
    return new ClientPort("mongodb", 27_017);
  }

  @Override
  public boolean hasVoters() {
    return true;
  }

  @Override
  public Optional<String> usualUser() {
    return Optional.of("root");
  }

  @Override
  public Optional<Coordinator> coordinator() {
    return Optional.of(
        new Coordinator(
            id(),
            "config servers",
            "--config-servers",
            Coordinator.Need.SHARD_REMOVAL,
            Optional.empty()));
  }

  @Override
  public MembershipPolicy membership(MembershipPolicy ofAddon) {
    return ofAddon.catchingUpFirst();
  }

  @Override
  public boolean runsIn(EngineEvidence evidence) {
    return (evidence.mentions(SERVER) && !evidence.mentions(RUNS_ROUTER))
        || (evidence.hasImage(IMAGE)
            && !evidence.mentions(ROUTER)
            && (evidence.hasNoCommand() || evidence.hasPort(clientPort().number())));
  }

  @Override
  public boolean mayRunUnreplicated() {
    return true;
  }

  @Override
  public String removalByHand(String memberId) {
    return "Run `rs.remove(HOST)` on the primary";
  }

  @Override
  public Snapshot probe(ProbeRequest request) throws InterruptedException {
    return ReplicaSetProbe.ask(request);
  }
}

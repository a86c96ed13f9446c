package io.kbguard.engines.postgresql;

import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.component.GuardedEngine;
import io.kbguard.ensemble.Engine;
import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.safety.Snapshot;
import io.kbguard.rules.engine.EngineEvidence;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** PostgreSQL under Patroni, which is asked over its REST port. */
public final class PatroniEngine implements Engine, GuardedEngine {
  private static final Pattern IMAGE = Pattern.compile("spilo(-.*)?|(.*-)?patroni");
  private static final Pattern COMMAND =
      Pattern.compile("^(\\S*python\\S* (-m )?)?(\\S*/)?patroni( |$)");
  private static final Pattern WITH_CONFIG = Pattern.compile("\\bpatroni \\S+\\.ya?ml\\b");
  private static final Pattern VARIABLE = Pattern.compile("^(SPILO_CONFIGURATION|PATRONI_SCOPE)=");

  @Override
  public String id() {
    return "patroni";
  }

  @Override
  public ClientPort clientPort() {
    return new ClientPort("patroni", 8008);
  }

  @Override
  public boolean hasVoters() {
    return false;
  }

  @Override
  public boolean runsIn(EngineEvidence evidence) {
    boolean serves = evidence.hasNoCommand() || evidence.hasPort(clientPort().number());
    return evidence.runs(COMMAND)
        || evidence.mentions(WITH_CONFIG)
        || (serves && (evidence.hasImage(IMAGE) || evidence.hasVariable(VARIABLE)));
  }

  /** The Component's TLS is PostgreSQL's. The REST port has its own setting. */
  @Override
  public boolean clientPortHasTls(Ensemble ensemble) {
    return Stream.of("PATRONI_RESTAPI_CERTFILE", "SSL_RESTAPI_CERTIFICATE_FILE")
        .anyMatch(name -> ensemble.variable(name).isPresent());
  }

  @Override
  public Snapshot probe(ProbeRequest request) throws InterruptedException {
    return PatroniProbe.ask(request);
  }
}

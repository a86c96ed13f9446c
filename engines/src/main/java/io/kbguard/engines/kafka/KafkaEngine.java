package io.kbguard.engines.kafka;

import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.component.GuardedEngine;
import io.kbguard.ensemble.Engine;
import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.safety.MembershipPolicy;
import io.kbguard.ensemble.safety.Snapshot;
import io.kbguard.ensemble.safety.Verdict;
import io.kbguard.rules.engine.EngineEvidence;
import io.kbguard.rules.shell.trace.Trace;
import io.kbguard.rules.shell.trace.TraceStep;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Kafka's brokers and KRaft controllers, in one Component or in several. */
public final class KafkaEngine implements Engine, GuardedEngine {
  private static final Pattern IMAGE = Pattern.compile("(cp-|apache-)?kafka(-native)?|cp-server");
  private static final Pattern SERVER = Pattern.compile("kafka-server-start|\\bkafka\\.Kafka\\b");
  private static final Pattern OTHER =
      Pattern.compile("connect-(distributed|standalone|mirror-maker)|kafka-mirror-maker");
  private static final Pattern REASSIGNS =
      Pattern.compile("kafka-reassign-partitions|remove_broker|kafka-remove-brokers");
  private static final ClientPort CONTROLLER = new ClientPort("kafka-ctrlr", 9093);

  @Override
  public String id() {
    return "kafka";
  }

  @Override
  public ClientPort clientPort() {
    return new ClientPort("kafka-client", 9092);
  }

  @Override
  public List<ClientPort> clientPorts(boolean tls) {
    return List.of(clientPort(), CONTROLLER);
  }

  /** Only its controllers vote. */
  @Override
  public boolean hasVoters() {
    return false;
  }

  @Override
  public Optional<String> usualUser() {
    return Optional.of("admin");
  }

  @Override
  public boolean spansComponents() {
    return true;
  }

  @Override
  public MembershipPolicy membership(MembershipPolicy ofAddon) {
    return ofAddon.catchingUpFirst();
  }

  @Override
  public boolean runsIn(EngineEvidence evidence) {
    boolean listens = clientPorts(false).stream().anyMatch(port -> evidence.hasPort(port.number()));
    return evidence.mentions(SERVER)
        || (evidence.hasImage(IMAGE)
            && !evidence.mentions(OTHER)
            && (evidence.hasNoCommand() || listens));
  }

  /** A definition of controllers may have no certificate, whatever the Cluster asks for. */
  @Override
  public boolean clientPortHasTls(Ensemble ensemble) {
    return ensemble.profile().spec().get("tls").isMap();
  }

  @Override
  public boolean drains(Trace memberLeave) {
    return memberLeave.work().map(TraceStep::text).anyMatch(REASSIGNS.asPredicate());
  }

  @Override
  public Snapshot probe(ProbeRequest request) throws InterruptedException {
    return KafkaProbe.ask(request);
  }

  @Override
  public String adviceFor(Verdict.Denial denial) {
    return denial.advice()
        + switch (denial.reason()) {
          case LAST_COPY -> ", with `kafka-reassign-partitions.sh`";
          case REPLICATION -> "; `kafka-topics.sh --describe --at-min-isr-partitions` lists them";
          default -> "";
        };
  }
}

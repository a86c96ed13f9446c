package io.kbguard.engines.rabbitmq;

import io.kbguard.cluster.component.GuardedEngine;
import io.kbguard.ensemble.Engine;
import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.safety.MembershipPolicy;
import io.kbguard.ensemble.safety.Snapshot;
import io.kbguard.ensemble.safety.Verdict;
import io.kbguard.rules.engine.EngineEvidence;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** A RabbitMQ cluster, which is asked over the HTTP API of its management plugin. */
public final class RabbitMqEngine implements Engine, GuardedEngine {
  private static final Pattern IMAGE = Pattern.compile("rabbitmq");
  private static final Pattern SERVER = Pattern.compile("(^|[\\s/])rabbitmq-server(\\s|$)");

  @Override
  public String id() {
    return "rabbitmq";
  }

  @Override
  public ClientPort clientPort() {
    return new ClientPort("management", 15_672);
  }

  @Override
  public List<ClientPort> clientPorts(boolean tls) {
    return List.of(tls ? new ClientPort("management-tls", 15_671) : clientPort());
  }

  @Override
  public boolean hasVoters() {
    return true;
  }

  @Override
  public Optional<String> usualUser() {
    return Optional.of("guest");
  }

  @Override
  public MembershipPolicy membership(MembershipPolicy ofAddon) {
    return ofAddon.catchingUpFirst();
  }

  @Override
  public boolean runsIn(EngineEvidence evidence) {
    return evidence.mentions(SERVER)
        || (evidence.hasImage(IMAGE)
            && (evidence.hasNoCommand() || evidence.hasPort(RabbitMqProbe.AMQP_PORT)));
  }

  @Override
  public String removalByHand(String memberId) {
    return "Run `rabbitmqctl forget_cluster_node NODE` on a live node";
  }

  @Override
  public Snapshot probe(ProbeRequest request) throws InterruptedException {
    return RabbitMqProbe.ask(request);
  }

  @Override
  public String adviceFor(Verdict.Denial denial) {
    return denial.advice()
        + switch (denial.reason()) {
          case LAST_COPY -> ", or empty the classic queues on it";
          case REPLICATION -> "; `rabbitmq-queues check_if_node_is_quorum_critical` lists them";
          default -> "";
        };
  }
}

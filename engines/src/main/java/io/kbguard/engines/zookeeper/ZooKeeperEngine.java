package io.kbguard.engines.zookeeper;

import com.google.common.primitives.Ints;
import io.kbguard.cluster.audit.AuditedEngine;
import io.kbguard.cluster.component.GuardedEngine;
import io.kbguard.engines.zookeeper.probe.ZooKeeperProbe;
import io.kbguard.ensemble.Engine;
import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.safety.Snapshot;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.shell.interpreter.OrdinalBranches;
import io.kbguard.rules.shell.trace.Trace;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** ZooKeeper, for the guards, the audit and {@code check}. */
public final class ZooKeeperEngine implements Engine, GuardedEngine, AuditedEngine {
  static final String ID = "zookeeper";

  private static final Pattern ROLE = Pattern.compile("\\b(participant|observer)\\b");

  @Override
  public String id() {
    return ID;
  }

  @Override
  public ClientPort clientPort() {
    return new ClientPort("client", 2181);
  }

  @Override
  public boolean hasVoters() {
    return true;
  }

  @Override
  public Snapshot probe(ProbeRequest request) throws InterruptedException {
    return ZooKeeperProbe.ask(request);
  }

  /** An addon's memberJoin may add the pods from some ordinal on as observers. */
  @Override
  public Set<String> nonVotingJoiners(Supplier<Definition> source, Set<String> pods) {
    Definition definition = source.get();
    return definition
        .action("memberJoin")
        .map(action -> Trace.ofAction(definition, action))
        .stream()
        .flatMap(
            trace ->
                pods.stream()
                    .filter(
                        pod ->
                            OrdinalBranches.lastWords(trace, ordinal(pod), ROLE)
                                .equals(Set.of("observer"))))
        .collect(Collectors.toSet());
  }

  private static int ordinal(String pod) {
    return Objects.requireNonNullElse(Ints.tryParse(pod.substring(pod.lastIndexOf('-') + 1)), 0);
  }

  @Override
  public String removalByHand(String memberId) {
    return "Run `reconfig -remove " + memberId + "` in zkCli.sh on a live member";
  }

  @Override
  public Optional<String> promotionByHand() {
    return Optional.of("add it as a participant, with `reconfig -add` in zkCli.sh");
  }

  @Override
  public boolean hasLastingNonVoters() {
    return true;
  }
}

package io.kbguard.engines.opensearch;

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

/** OpenSearch or Elasticsearch, whose nodes may be spread over Components by their roles. */
public final class OpenSearchEngine implements Engine, GuardedEngine {
  private static final Pattern IMAGE = Pattern.compile("opensearch|elasticsearch(-oss)?");
  private static final Pattern COMMAND =
      Pattern.compile("^(\\S*/)?(opensearch|elasticsearch)( |$)");
  private static final Pattern MOVES_SHARDS = Pattern.compile("allocation\\W+exclude|/shutdown");
  private static final Pattern MOVES_VOTE = Pattern.compile("voting_config_exclusions");

  @Override
  public String id() {
    return "opensearch";
  }

  @Override
  public ClientPort clientPort() {
    return new ClientPort("http", 9200);
  }

  /** Only the nodes that may be master vote. */
  @Override
  public boolean hasVoters() {
    return false;
  }

  @Override
  public Optional<String> usualUser() {
    return Optional.of("elastic");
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
    return evidence.runs(COMMAND)
        || (evidence.hasImage(IMAGE)
            && (evidence.hasNoCommand() || evidence.hasPort(clientPort().number())));
  }

  /** A node needs a memberLeave only to give up its shards or its vote. */
  @Override
  public boolean drains(Trace memberLeave) {
    List<String> steps = memberLeave.work().map(TraceStep::text).toList();
    return steps.stream().anyMatch(MOVES_SHARDS.asPredicate())
        || steps.stream().noneMatch(MOVES_VOTE.asPredicate());
  }

  @Override
  public Snapshot probe(ProbeRequest request) throws InterruptedException {
    return OpenSearchProbe.ask(request);
  }

  @Override
  public String adviceFor(Verdict.Denial denial) {
    return denial.advice()
        + switch (denial.reason()) {
          case LAST_COPY, REPLICATION -> "; `GET _cat/shards` shows where they lie";
          default -> "";
        };
  }
}

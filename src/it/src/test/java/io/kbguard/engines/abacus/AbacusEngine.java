package io.kbguard.engines.abacus;

import io.kbguard.ensemble.Engine;
import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.ProbeHttp;
import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.probe.ProbeRun;
import io.kbguard.ensemble.safety.Failover;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.Snapshot;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;

/** The made-up engine's probe. Each server tells over HTTP whether it is the primary, or behind. */
public final class AbacusEngine implements Engine {
  @Override
  public String id() {
    return "abacus";
  }

  @Override
  public ClientPort clientPort() {
    return new ClientPort("client", 7070);
  }

  @Override
  public boolean hasVoters() {
    return false;
  }

  @Override
  public Snapshot probe(ProbeRequest request) throws InterruptedException {
    ProbeHttp.WARM_UP.ensureDone();
    try (ProbeRun run = new ProbeRun(request.timeout())) {
      Map<Endpoint, String> roles = new ConcurrentHashMap<>();
      for (Endpoint each : request.members()) {
        run.start(each, () -> roles.put(each, ProbeHttp.get(run, each, "/", 64).text()));
      }
      run.awaitAll();
      List<MemberStatus> members =
          request.members().stream()
              .map(
                  each ->
                      roles.containsKey(each)
                          ? member(each.name(), roles.get(each))
                          : run.silence(each).member(each.name(), "", MemberStatus.Vote.NON_VOTER))
              .toList();
      Snapshot.Status status =
          roles.containsValue("primary") ? Snapshot.Status.LED : Snapshot.Status.NO_LEADER;
      return Snapshot.of(members, status, "", new Failover("frame"));
    }
  }

  private static MemberStatus member(String name, String role) {
    return new MemberStatus(
        name,
        "",
        role,
        role.equals("primary"),
        MemberStatus.Vote.NON_VOTER,
        role.equals("behind") ? MemberStatus.State.LAGGING : MemberStatus.State.SERVING,
        OptionalLong.empty(),
        "");
  }
}

package io.kbguard.cluster.status;

import com.google.common.collect.Sets;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.component.EnsembleReader;
import io.kbguard.ensemble.Engine;
import io.kbguard.ensemble.UnknownEngine;
import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.Login;
import io.kbguard.ensemble.probe.ProbeFailure;
import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.Snapshot;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Asks an ensemble's engine, at its own Cluster's pods alone, and with their own Secrets. */
public final class EngineProber {
  private final EnsembleReader ensembles;
  private final Credentials credentials;
  private final Supplier<PodRoute> routes;
  private final Duration timeout;

  public EngineProber(
      Api api, EnsembleReader ensembles, Supplier<PodRoute> routes, Duration timeout) {
    this.ensembles = ensembles;
    credentials = new Credentials(api);
    this.routes = routes;
    this.timeout = timeout;
  }

  /**
   * Asks about the ensemble's pods, and about those that the plans add.
   *
   * @throws IOException if no question can be put; its message says why
   */
  Snapshot ask(Ensemble ensemble, List<Plan> plans) throws IOException, InterruptedException {
    if (ensemble.profile().engine().equals(UnknownEngine.INSTANCE)) {
      throw new IOException("kbguard has no probe for this engine");
    }
    try (PodRoute route = routes.get()) {
      Snapshot snapshot = ask(ensemble, plans, route, credentials.login(ensemble));
      if (snapshot.answered() || !route.isBroken()) {
        return snapshot;
      }
      // Outside the cluster, a pod's address may be some other machine's, so it gets no password.
      Snapshot direct = ask(ensemble, plans, PodRoute.DIRECT, Optional.empty());
      return direct.answered() ? direct : snapshot;
    } catch (Credentials.UnavailableException e) {
      ProbeFailure failure = ProbeFailure.notAsked(String.valueOf(e.getMessage()));
      return Snapshot.ofVoters(
          ensemble.names().stream()
              .map(name -> failure.member(name, "", MemberStatus.Vote.UNKNOWN))
              .toList(),
          Snapshot.Status.NO_LEADER,
          "");
    }
  }

  private Snapshot ask(Ensemble ensemble, List<Plan> plans, PodRoute route, Optional<Login> login)
      throws IOException, InterruptedException {
    Engine engine = ensemble.profile().engine();
    Optional<Ensemble> coordinator = coordinatorOf(ensemble);
    boolean dialsMembers = engine.coordinator().filter(Engine.Coordinator::answersAlone).isEmpty();
    List<Endpoint> coordinators =
        coordinator.map(each -> route.to(each, Set.of())).orElse(List.of());
    Set<String> leaving = Plan.union(plans, Plan::leave);
    Set<String> wiped = Plan.union(plans, Plan::wipe);
    boolean handsOver = ensemble.profile().action("memberLeave").isPresent();
    Snapshot snapshot =
        engine.probe(
            new ProbeRequest(
                (dialsMembers ? route : PodRoute.DIRECT)
                    .to(ensemble, Plan.union(plans, Plan::join)),
                coordinators,
                credentials.tls(dialsMembers ? ensemble : coordinator.orElseThrow()),
                login,
                handsOver ? leaving : Set.of(),
                handsOver ? wiped : Sets.union(leaving, wiped),
                timeout));
    for (Endpoint each : coordinators) {
      Optional<String> failure = route.failure(each.name());
      if (failure.isPresent() && snapshot.answered() && !snapshot.isLed()) {
        throw new IOException("kbguard could not ask " + each.name() + ": " + failure.get());
      }
    }
    return snapshot.map(member -> unlessUnreached(member, route));
  }

  /** A member is not to blame if the way to it has failed. */
  private static MemberStatus unlessUnreached(MemberStatus member, PodRoute route) {
    return route
        .failure(member.name())
        .filter(cause -> !member.state().answered())
        .map(
            cause -> ProbeFailure.notAsked(cause).member(member.name(), member.id(), member.vote()))
        .orElse(member);
  }

  private Optional<Ensemble> coordinatorOf(Ensemble ensemble) throws IOException {
    Optional<Engine.Coordinator> wanted = ensemble.profile().engine().coordinator();
    if (wanted.isEmpty()) {
      return Optional.empty();
    }
    List<Ensemble> found =
        ensembles.of(ensemble.namespace(), ensemble.cluster()).stream()
            .filter(each -> each.profile().engine().id().equals(wanted.get().engine()))
            .toList();
    if (found.size() != 1) {
      throw new IOException(
          "its Cluster does not have exactly one Component of " + wanted.get().noun() + " to ask");
    }
    return Optional.of(found.get(0));
  }
}

package io.kbguard.cluster.status;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.component.EnsembleReader;
import io.kbguard.ensemble.Engine;
import io.kbguard.ensemble.UnknownEngine;
import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.Login;
import io.kbguard.ensemble.probe.ProbeFailure;
import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.probe.Tls;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.Snapshot;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/** Asks an ensemble's engine, at its own Cluster's pods alone, and each with its own Secrets. */
public final class EngineProber {
  private final EnsembleReader ensembles;
  private final Credentials credentials;
  private final Supplier<PodRoute> routes;
  private final Supplier<Duration> timeout;

  public EngineProber(
      Api api, EnsembleReader ensembles, Supplier<PodRoute> routes, Supplier<Duration> timeout) {
    this.ensembles = ensembles;
    credentials = new Credentials(api);
    this.routes = routes;
    this.timeout = timeout;
  }

  /**
   * Asks about the pods of the Components that make up one ensemble, and those that the plans add.
   *
   * @param parts one Component, or several for an engine that spans them
   * @throws IOException if no question can be put; its message says why
   */
  Snapshot ask(List<Ensemble> parts, Function<Ensemble, List<Plan>> plans)
      throws IOException, InterruptedException {
    if (parts.get(0).profile().engine().equals(UnknownEngine.INSTANCE)) {
      throw new IOException("kbguard has no probe for this engine");
    }
    try (PodRoute route = routes.get()) {
      Snapshot snapshot = ask(parts, plans, route, true);
      if (snapshot.answered() || !route.isBroken()) {
        return snapshot;
      }
      // Outside the cluster, a pod's address may be some other machine's, so it gets no password.
      Snapshot direct = ask(parts, plans, PodRoute.DIRECT, false);
      return direct.answered() ? direct : snapshot;
    } catch (Credentials.UnavailableException e) {
      ProbeFailure failure = ProbeFailure.notAsked(String.valueOf(e.getMessage()));
      return Snapshot.ofVoters(
          parts.stream()
              .flatMap(part -> part.names().stream())
              .map(name -> failure.member(name, "", MemberStatus.Vote.UNKNOWN))
              .toList(),
          Snapshot.Status.NO_LEADER,
          "");
    }
  }

  private Snapshot ask(
      List<Ensemble> parts, Function<Ensemble, List<Plan>> plans, PodRoute route, boolean logsIn)
      throws IOException, InterruptedException {
    Engine engine = parts.get(0).profile().engine();
    boolean dialsMembers = engine.coordinator().filter(Engine.Coordinator::answersAlone).isEmpty();
    List<Endpoint> coordinators = new ArrayList<>();
    for (Ensemble each : coordinatorsOf(parts.get(0), plans.apply(parts.get(0)))) {
      coordinators.addAll(endpoints(each, Set.of(), route, logsIn));
    }
    List<Endpoint> members = new ArrayList<>();
    Set<String> leaving = new HashSet<>();
    Set<String> wiped = new HashSet<>();
    for (Ensemble part : parts) {
      Set<String> newcomers = Plan.union(plans.apply(part), Plan::join);
      members.addAll(
          dialsMembers
              ? endpoints(part, newcomers, route, logsIn)
              : PodRoute.DIRECT.to(part, newcomers, false));
      (part.profile().action("memberLeave").isPresent() ? leaving : wiped)
          .addAll(Plan.union(plans.apply(part), Plan::leave));
      wiped.addAll(Plan.union(plans.apply(part), Plan::wipe));
    }
    Snapshot snapshot =
        engine.probe(new ProbeRequest(members, coordinators, leaving, wiped, timeout.get()));
    for (Endpoint each : coordinators) {
      Optional<String> failure = route.failure(each.name());
      boolean matters =
          !snapshot.isLed()
              || engine.coordinator().filter(Engine.Coordinator::isRequired).isEmpty();
      if (failure.isPresent() && snapshot.answered() && matters) {
        throw new IOException("kbguard could not ask " + each.name() + ": " + failure.get());
      }
    }
    return snapshot.map(member -> unlessUnreached(member, route));
  }

  private List<Endpoint> endpoints(
      Ensemble ensemble, Set<String> newcomers, PodRoute route, boolean logsIn) throws IOException {
    Optional<Tls> tls = credentials.tls(ensemble);
    Optional<Login> login =
        logsIn ? credentials.login(ensemble, () -> clusterOf(ensemble)) : Optional.empty();
    return route.to(ensemble, newcomers, tls.isPresent()).stream()
        .map(each -> each.with(tls, login))
        .toList();
  }

  private List<Ensemble> clusterOf(Ensemble ensemble) {
    return ensembles.of(ensemble.namespace(), ensemble.cluster());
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

  private List<Ensemble> coordinatorsOf(Ensemble ensemble, List<Plan> plans) throws IOException {
    boolean removesShard = plans.stream().anyMatch(plan -> plan.kind() == Plan.Kind.SHARD_REMOVAL);
    Optional<Engine.Coordinator> wanted =
        ensemble
            .profile()
            .engine()
            .coordinator()
            .filter(each -> removesShard || each.need() != Engine.Coordinator.Need.SHARD_REMOVAL);
    if (wanted.isEmpty()) {
      return List.of();
    }
    List<Ensemble> found =
        clusterOf(ensemble).stream()
            .filter(each -> each.profile().engine().id().equals(wanted.get().engine()))
            .toList();
    if (!wanted.get().isRequired()) {
      return found.stream().filter(each -> each.sharding().isEmpty() && !each.isEnding()).toList();
    }
    if (found.size() != 1) {
      throw new IOException(
          "its Cluster does not have exactly one Component of " + wanted.get().noun() + " to ask");
    }
    return found;
  }
}

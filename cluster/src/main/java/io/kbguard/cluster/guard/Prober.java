package io.kbguard.cluster.guard;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.Patches;
import io.kbguard.ensemble.EngineType;
import io.kbguard.ensemble.etcd.EtcdClient;
import io.kbguard.ensemble.probe.Silence;
import io.kbguard.ensemble.safety.Endpoint;
import io.kbguard.ensemble.safety.Member;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.Safety;
import io.kbguard.ensemble.safety.Snapshot;
import io.kbguard.ensemble.zookeeper.ZooKeeperHealth;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Asks an ensemble's engine, at its own pods alone, and with its own Secrets. */
final class Prober {
  /** They are only looked for in the member list, and a request may ask for thousands. */
  private static final int MOST_NEWCOMERS = 64;

  private final Api api;
  private final Ensembles ensembles;
  private final Credentials credentials;
  private final Supplier<Route> routes;
  private final Duration time;

  Prober(Api api, Ensembles ensembles, Supplier<Route> routes, Duration time) {
    this.api = api;
    this.ensembles = ensembles;
    credentials = new Credentials(api);
    this.routes = routes;
    this.time = time;
  }

  /**
   * Asks about the ensemble's pods, and about some that are still to come.
   *
   * @throws IOException if no question can be put; its message says why
   */
  Snapshot ask(Ensemble ensemble, Set<String> newcomers, List<Plan> plans)
      throws IOException, InterruptedException {
    EngineType engine = ensemble.profile().engine();
    if (engine == EngineType.OTHER) {
      throw new IOException("kbguard has no probe for this engine");
    }
    boolean decommissions = ensemble.profile().action("memberLeave").isPresent();
    boolean destructive =
        plans.stream()
            .anyMatch(
                plan -> !plan.wipe().isEmpty() || (!decommissions && !plan.leave().isEmpty()));
    Snapshot snapshot = ask(ensemble, newcomers, destructive);
    if (engine == EngineType.DATA_NODE && !destructive && Safety.discardsData(snapshot, plans)) {
      return ask(ensemble, newcomers, true);
    }
    return engine == EngineType.NAME_NODE ? withFailover(ensemble, snapshot) : snapshot;
  }

  private Snapshot ask(Ensemble ensemble, Set<String> newcomers, boolean destructive)
      throws IOException, InterruptedException {
    try (Route route = routes.get()) {
      Snapshot snapshot = ask(ensemble, newcomers, destructive, route, credentials.login(ensemble));
      if (snapshot.answered() || !route.isBroken()) {
        return snapshot;
      }
      // Outside the cluster, a pod's address may be some other machine's, so it gets no password.
      Snapshot direct = ask(ensemble, newcomers, destructive, Route.DIRECT, Optional.empty());
      return direct.answered() ? direct : snapshot;
    } catch (Credentials.UnavailableException e) {
      Silence silence = Silence.notAsked(String.valueOf(e.getMessage()));
      return new Snapshot.Quorum(
          ensemble.names().stream()
              .map(name -> silence.member(name, "", Member.Vote.UNKNOWN))
              .toList(),
          Snapshot.Quorum.Status.NO_LEADER,
          "");
    }
  }

  private Snapshot ask(
      Ensemble ensemble,
      Set<String> newcomers,
      boolean destructive,
      Route route,
      Optional<EtcdClient.Login> login)
      throws IOException, InterruptedException {
    EngineType engine = ensemble.profile().engine();
    Ensemble dialled = ensemble;
    List<Endpoint> nameNodes = List.of();
    if (engine.needsNameNodes()) {
      Ensemble sibling = nameNodesOf(ensemble);
      nameNodes = endpoints(sibling, Set.of(), route);
      dialled = engine == EngineType.DATA_NODE ? sibling : ensemble;
    }
    // DataNodes are not dialled: their addresses only name the NameNode's entries.
    List<Endpoint> members =
        endpoints(ensemble, newcomers, engine == EngineType.DATA_NODE ? Route.DIRECT : route);
    Snapshot snapshot =
        engine.probe(credentials.tls(dialled), login, nameNodes, destructive).ask(members, time);
    Optional<String> unasked =
        nameNodes.stream().flatMap(each -> route.failure(each.name()).stream()).findFirst();
    if (unasked.isPresent() && snapshot.answered() && !snapshot.isLed()) {
      throw new IOException("kbguard could not ask a NameNode: " + unasked.get());
    }
    return snapshot.map(
        member ->
            route
                .failure(member.name())
                .filter(cause -> !member.state().answered())
                .map(
                    cause ->
                        Silence.notAsked(cause).member(member.name(), member.id(), member.vote()))
                .orElse(member));
  }

  /** A standby NameNode takes over through an election in ZooKeeper, and not at all without one. */
  private Snapshot withFailover(Ensemble nameNodes, Snapshot snapshot) throws InterruptedException {
    Set<String> clusters = new TreeSet<>(Set.of(nameNodes.cluster()));
    nameNodes
        .owner()
        .at("/spec/serviceRefs")
        .valueStream()
        .filter(
            ref ->
                ref.path("namespace")
                    .asString("")
                    .matches("|" + Pattern.quote(nameNodes.namespace())))
        .forEach(
            ref ->
                clusters.add(
                    ref.at("/clusterServiceSelector/cluster")
                        .asString(ref.path("cluster").asString(""))));
    for (String cluster : clusters) {
      for (Ensemble other : ensemblesOf(nameNodes.namespace(), cluster)) {
        if (other.profile().engine() == EngineType.ZOOKEEPER
            && !isLed(other, cluster.equals(nameNodes.cluster()))) {
          String detail =
              "it cannot take over while the ZooKeeper " + other.name() + " has no quorum";
          return snapshot.map(
              member ->
                  member.serves() && !member.leads()
                      ? member.with(Member.State.NOT_SERVING, detail)
                      : member);
        }
      }
    }
    return snapshot;
  }

  /** Another Cluster's pods are never dialled, so its ZooKeeper is judged from their readiness. */
  private boolean isLed(Ensemble zooKeeper, boolean mayDial) throws InterruptedException {
    try {
      Optional<Snapshot> answer =
          mayDial ? Optional.of(ask(zooKeeper, Set.of(), false)) : Optional.empty();
      return !zooKeeper.isStopped()
          && answer
              .filter(Snapshot::answered)
              .orElseGet(() -> Presumption.of(zooKeeper, Set.of()))
              .isLed();
    } catch (IOException e) {
      return Presumption.of(zooKeeper, Set.of()).isLed();
    }
  }

  /** Whether a ZooKeeper ensemble has a znode, if any member can tell. */
  Optional<Boolean> hasZnode(Ensemble ensemble, String path) throws InterruptedException {
    return new ZooKeeperHealth(Optional.empty())
        .exists(endpoints(ensemble, Set.of(), Route.DIRECT), path, time.dividedBy(2));
  }

  private List<Ensemble> ensemblesOf(String namespace, String cluster) {
    return api.get(Kinds.CLUSTERS, namespace, cluster).map(ensembles::of).orElse(List.of());
  }

  private Ensemble nameNodesOf(Ensemble ensemble) throws IOException {
    List<Ensemble> found =
        ensemblesOf(ensemble.namespace(), ensemble.cluster()).stream()
            .filter(each -> each.profile().engine() == EngineType.NAME_NODE)
            .toList();
    if (found.size() != 1) {
      throw new IOException("its Cluster does not have exactly one Component of NameNodes to ask");
    }
    return found.get(0);
  }

  private static List<Endpoint> endpoints(Ensemble ensemble, Set<String> newcomers, Route route) {
    return Stream.concat(
            ensemble.names().stream(), newcomers.stream().sorted().limit(MOST_NEWCOMERS))
        .distinct()
        .map(
            name -> {
              JsonNode pod = ensemble.pod(name);
              int port = port(pod, ensemble.profile());
              return Pods.address(pod).isEmpty()
                  ? new Endpoint(name, "", port)
                  : route.to(pod, port);
            })
        .toList();
  }

  private static int port(JsonNode pod, Profile profile) {
    return Pods.containers(pod, profile.container()).stream()
        .flatMap(
            container ->
                Patches.named(container.path("ports"), profile.engine().portName()).stream())
        .map(port -> port.path("containerPort").asInt(0))
        .findFirst()
        .orElse(profile.engine().defaultPort());
  }
}

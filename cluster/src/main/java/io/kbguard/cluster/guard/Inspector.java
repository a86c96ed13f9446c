package io.kbguard.cluster.guard;

import io.kbguard.cluster.Meters;
import io.kbguard.cluster.addon.StoredAddons;
import io.kbguard.cluster.api.Api;
import io.kbguard.ensemble.EngineType;
import io.kbguard.ensemble.safety.Judgement;
import io.kbguard.rules.model.Target;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;

/** Tells how a Cluster's ensembles are, and what the guards would say to a request. */
public final class Inspector {
  /** The ensembles that a request concerns, and the verdict on it. */
  public record Findings(List<Health> ensembles, Judgement verdict) {}

  private final Ensembles ensembles;
  private final Observer observer;
  private final Consumer<Look> keep;

  Inspector(Ensembles ensembles, Observer observer, Consumer<Look> keep) {
    this.ensembles = ensembles;
    this.observer = observer;
    this.keep = keep;
  }

  /**
   * Returns an inspector for a command. It writes nothing.
   *
   * @param forward whether to reach the pods through the API server
   */
  public static Inspector readOnly(
      Api api, StoredAddons stored, Optional<Target> target, Duration probeTime, boolean forward) {
    Profiles profiles = new Profiles(api, stored, target);
    Ensembles ensembles = new Ensembles(api, profiles);
    Supplier<Route> route = () -> forward ? new Tunnels(api) : Route.DIRECT;
    Leases leases = new Leases(api);
    Observer observer =
        new Observer(
            new Prober(api, ensembles, route, probeTime),
            profiles,
            ensemble -> Api.ifAllowed(() -> leases.read(ensemble)).orElse(Leases.Held.NONE),
            Meters.NONE);
    return new Inspector(ensembles, observer, look -> {});
  }

  /** Returns how each running Component of a Cluster is. */
  public List<Health> health(String namespace, String cluster) throws InterruptedException {
    return look(ensembles.of(namespace, cluster)).stream().map(Look::health).toList();
  }

  /** The same, with the objects that it was read from. */
  public List<Inspected> inspect(String namespace, String cluster) throws InterruptedException {
    return inspect(ensembles.of(namespace, cluster));
  }

  /** The same for Components of known names, which is far cheaper in a large namespace. */
  public List<Inspected> inspect(String namespace, String cluster, Collection<String> components)
      throws InterruptedException {
    return inspect(ensembles.named(namespace, cluster, components));
  }

  private List<Inspected> inspect(List<Ensemble> all) throws InterruptedException {
    return look(all).stream().map(look -> Inspected.of(look, ensembles.profiles())).toList();
  }

  private List<Look> look(List<Ensemble> all) throws InterruptedException {
    List<Look> looks = observer.look(running(all), List.of());
    looks.forEach(keep);
    return looks;
  }

  /** Returns the engine that a ComponentDefinition runs. */
  public EngineType engineOf(String definition) {
    return ensembles.profiles().of(definition).engine();
  }

  /** Whether a ComponentDefinition shows that its members depend on each other. */
  public boolean isReplicated(String definition) {
    return ensembles.profiles().of(definition).isReplicated();
  }

  /** Whether an OpsRequest carries an override, with which the guards let it start. */
  public boolean isOverridden(JsonNode cluster, JsonNode request) {
    return OverrideAnnotation.on(request).isPresent()
        && ensembles.of(cluster).stream()
            .filter(each -> RequestPlans.entriesFor(request, each).findAny().isPresent())
            .allMatch(each -> observer.mayGrant(each, request));
  }

  /** Judges an OpsRequest or a Rollout, as the guards would now. An override does not count. */
  public Findings judge(JsonNode cluster, JsonNode request)
      throws IOException, InterruptedException {
    List<Ensemble> all = ensembles.of(cluster);
    List<Ensemble> running = running(all);
    List<Ensemble> concerned =
        all.stream()
            .filter(each -> !each.isDeleting())
            .filter(each -> RequestPlans.entriesFor(request, each).findAny().isPresent())
            .toList();
    if (RequestPlans.hasPlans(request) && concerned.isEmpty()) {
      throw new IOException(
          "the request names no running component of the Cluster " + Api.nameOf(cluster));
    }
    List<Change> changes = RequestPlans.of(request, cluster, concerned);
    List<Look> looks = observer.look(concerned.isEmpty() ? running : concerned, changes);
    Judgement verdict =
        new Judgement(Optional.empty(), RequestPlans.warnings(request))
            .and(() -> Ruling.of(looks, changes).judgement());
    return new Findings(looks.stream().map(Look::health).toList(), verdict);
  }

  private static List<Ensemble> running(List<Ensemble> all) {
    return all.stream().filter(ensemble -> !ensemble.isEnding()).toList();
  }
}

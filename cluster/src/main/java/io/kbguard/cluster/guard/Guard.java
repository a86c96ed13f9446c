package io.kbguard.cluster.guard;

import com.google.common.base.Suppliers;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.kbguard.cluster.Meters;
import io.kbguard.cluster.Settings;
import io.kbguard.cluster.addon.StoredAddons;
import io.kbguard.cluster.admission.Admission;
import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.admission.AdmissionResponse;
import io.kbguard.cluster.admission.Mode;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.ApiFailure;
import io.kbguard.cluster.api.Events;
import io.kbguard.ensemble.EngineType;
import io.kbguard.ensemble.safety.Judgement;
import io.kbguard.ensemble.safety.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/** The admission on {@code /guard}: it refuses what an ensemble cannot survive. */
public final class Guard implements Admission, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Guard.class);

  /** How often a request is judged anew, because another was cleared while it was being judged. */
  private static final int TRIES = 4;

  private final Api api;
  private final GuardSettings settings;
  private final Managers managers;
  private final RequestCases requests;
  private final ClusterCases clusters;
  private final WorkloadCases workloads;
  private final PodCases pods;
  private final PravegaCases pravega;
  private final Observer observer;
  private final Clerk clerk;
  private final Rechecks rechecks;
  private final Overrides overrides;
  private final Events events;
  private final Unjudged unjudged;
  private final Inspector inspector;
  private final ExecutorService background =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("kbguard-guard-%d").build());

  public Guard(Api api, StoredAddons stored, Settings settings, Meters meters) {
    this.api = api;
    this.settings = settings.guards();
    Profiles profiles = new Profiles(api, stored, settings.target());
    Ensembles ensembles = new Ensembles(api, profiles);
    Prober prober = new Prober(api, ensembles, () -> Route.DIRECT, this.settings.probeTime());
    Leases leases = new Leases(api);
    managers = new Managers(api, this.settings.managers());
    requests = new RequestCases(api, ensembles);
    clusters = new ClusterCases(api, ensembles);
    workloads = new WorkloadCases(api, ensembles);
    pods = new PodCases(api, ensembles);
    pravega = new PravegaCases(api, prober);
    observer = new Observer(prober, profiles, leases::read, meters);
    Observer.warmUp();
    clerk = new Clerk(leases);
    rechecks = new Rechecks(ensembles, observer, clerk, background);
    events = new Events(api);
    overrides = new Overrides(api, events, leases, background);
    unjudged = new Unjudged(api, stored, managers);
    inspector = new Inspector(ensembles, observer, clerk::note);
  }

  /** Returns an inspector that shares what this guard has seen, and adds to it. */
  public Inspector inspector() {
    return inspector;
  }

  @Override
  public AdmissionResponse review(AdmissionRequest request) {
    if (settings.modeIn(request.namespace()) == Mode.OFF) {
      return AdmissionResponse.ALLOWED;
    }
    Optional<Case> found = Optional.empty();
    try {
      for (int tries = 0; tries < TRIES; tries++) {
        found = read(request);
        Optional<AdmissionResponse> verdict =
            found.isPresent()
                ? decide(request, found.get())
                : Optional.of(AdmissionResponse.ALLOWED);
        if (verdict.isPresent()) {
          return verdict.get();
        }
      }
      return withoutVerdict(
          request, found, "several other requests are being judged at this moment");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("interrupted while asking an engine", e);
    } catch (KubernetesClientException e) {
      LOG.warn("Could not check {}: {}", request.describe(), ApiFailure.describe(e));
      return withoutVerdict(request, found, ApiFailure.forRequester(e));
    }
  }

  @Override
  public AdmissionResponse unjudged(AdmissionRequest request, String cause) {
    return settings.modeIn(request.namespace()) == Mode.OFF
        ? AdmissionResponse.ALLOWED
        : withoutVerdict(request, Optional.empty(), cause);
  }

  private AdmissionResponse withoutVerdict(
      AdmissionRequest request, Optional<Case> found, String cause) {
    boolean refused =
        settings.modeIn(request.namespace()) == Mode.ENFORCE
            && found
                .map(each -> !Unjudged.areRepairs(each.changes()))
                .orElseGet(() -> unjudged.disrupts(request));
    String text = "could not check this request: " + cause;
    return new AdmissionResponse(
        Optional.of(Wording.retry(text)).filter(denial -> refused),
        refused ? List.of() : Wording.warnings(List.of(text)),
        List.of(),
        true,
        Map.of("reason", Reason.NOT_CHECKED.id()));
  }

  private Optional<Case> read(AdmissionRequest request) throws InterruptedException {
    boolean updates = request.operation().equals("UPDATE");
    boolean writes = updates || request.operation().equals("CREATE");
    Supplier<Boolean> byManager = Suppliers.memoize(() -> managers.isBehind(request));
    return switch (request.resource()) {
      case "opsrequests", "opsrequests/status", "rollouts" ->
          writes ? requests.read(request) : Optional.empty();
      case "clusters" -> updates ? clusters.update(request, byManager::get) : Optional.empty();
      case "components", "instancesets", "instancesets/scale" ->
          updates && (!request.subResource().isEmpty() || !byManager.get())
              ? workloads.update(request)
              : Optional.empty();
      case "pods/eviction" -> pods.eviction(request);
      case "pods" -> {
        if (PodCases.restarts(request, "") && managers.rollsPods(request.user())) {
          yield pods.step(request);
        }
        // The manager only copies annotations from a spec, whose author is unknown here.
        yield writes && !managers.rollsPods(request.user())
            ? pods.annotation(request)
            : Optional.empty();
      }
      case "zookeeperclusters", "zookeeperclusters/scale" ->
          updates ? pravega.read(request) : Optional.empty();
      default -> Optional.empty();
    };
  }

  /** Returns nothing if the verdict was outdated before it could be written down. */
  private Optional<AdmissionResponse> decide(AdmissionRequest request, Case found)
      throws InterruptedException {
    List<Look> looks = observer.look(Change.ensemblesOf(found.changes()), found.changes());
    Ruling ruling = found.findings().and(Ruling.of(looks, found.changes()));
    boolean allowed = ruling.judgement().allowed();
    looks.stream()
        .filter(
            look ->
                look.isOpen()
                    || (found.moment() != Case.Moment.STORED
                        && allowed
                        && !request.isDryRun()
                        && look.health().presumed().isPresent()))
        .forEach(look -> rechecks.follow(look.ensemble(), !request.isDryRun()));
    // A pod's annotation may be left from long ago, and must not stop an eviction that is safe.
    Optional<Case.Waiver> waiver =
        found.moment() == Case.Moment.POD && allowed
            ? Optional.empty()
            : found.waiver().apply(looks.stream().map(Look::ledger).toList());
    if (waiver.isPresent()) {
      return Optional.of(override(request, found, waiver.get(), looks, ruling));
    }
    if (request.isDryRun()) {
      return Optional.of(answer(request, found, ruling));
    }
    if (!allowed || found.moment() == Case.Moment.STORED) {
      looks.forEach(clerk::note);
    } else if (!clerk.clear(looks, found.changes(), isInPlace(request))) {
      return Optional.empty();
    }
    return Optional.of(answer(request, found, ruling));
  }

  private static boolean isInPlace(AdmissionRequest request) {
    return request.resource().equals("pods") && request.operation().equals("UPDATE");
  }

  private AdmissionResponse override(
      AdmissionRequest request, Case found, Case.Waiver waiver, List<Look> looks, Ruling ruling) {
    boolean fresh = !waiver.granted();
    boolean annotates = found.moment() == Case.Moment.ANNOTATED;
    Judgement authority = fresh ? overrides.authorise(request, found.guarded()) : Judgement.SAFE;
    if (!authority.allowed()) {
      return annotates
          ? AdmissionResponse.allow(
              Wording.warnings(
                  List.of(
                      "this override will not count, since "
                          + authority.denial().orElseThrow().finding())))
          : answer(request, found, new Ruling(authority, ruling.engines()));
    }
    if (!request.isDryRun()) {
      keep(request, found, waiver, looks, ruling);
    }
    List<String> warnings = new ArrayList<>(ruling.judgement().warnings());
    ruling
        .judgement()
        .denial()
        .ifPresent(denial -> warnings.add(0, "overridden: " + denial.finding()));
    Map<String, String> tags = tags(ruling);
    if (fresh && !annotates) {
      tags.put("override", "true");
    }
    return new AdmissionResponse(
        Optional.empty(), Wording.warnings(warnings), List.of(), false, tags);
  }

  private void keep(
      AdmissionRequest request, Case found, Case.Waiver waiver, List<Look> looks, Ruling ruling) {
    Case.Moment moment = found.moment();
    if (moment == Case.Moment.STORED || moment == Case.Moment.ANNOTATED) {
      looks.forEach(clerk::note);
      overrides.grant(found);
    } else {
      Optional<Revision> update =
          Optional.of(found.subject())
              .filter(subject -> !waiver.granted() && moment == Case.Moment.APPLIED)
              .map(Revision::of);
      looks.forEach(look -> clerk.force(look, found.changes(), isInPlace(request), update));
    }
    boolean starts = moment == Case.Moment.STARTED && !ruling.judgement().allowed();
    if (starts || (!waiver.granted() && moment != Case.Moment.ANNOTATED)) {
      overrides.recordOnceStored(request, found, waiver, ruling.judgement());
    }
  }

  private AdmissionResponse answer(AdmissionRequest request, Case found, Ruling ruling) {
    boolean byManager =
        !ruling.judgement().allowed()
            && !request.subResource().equals("eviction")
            && managers.rollsPods(request.user());
    Optional<String> text =
        ruling.judgement().denial().map(denial -> Wording.denial(denial, found, byManager));
    List<String> warnings = new ArrayList<>(ruling.judgement().warnings());
    Map<String, String> tags = tags(ruling);
    if (text.isPresent() && settings.modeIn(request.namespace()) == Mode.WARN) {
      warnings.add(0, "would deny: " + text.get());
      text = Optional.empty();
    }
    if (text.isPresent()
        && !request.isDryRun()
        && (byManager || found.moment() == Case.Moment.STARTED)
        && exists(found.subject())) {
      events.warn(
          found.subject(),
          "HeldBack",
          String.valueOf(tags.get("reason")),
          Wording.held(found, text.get()));
    }
    return new AdmissionResponse(
        text, Wording.warnings(warnings), List.of(), found.moment() == Case.Moment.POD, tags);
  }

  private boolean exists(JsonNode subject) {
    return api.get(Kinds.typeOf(subject), Api.namespaceOf(subject), Api.nameOf(subject))
        .filter(stored -> Api.uidOf(stored).equals(Api.uidOf(subject)))
        .isPresent();
  }

  private static Map<String, String> tags(Ruling ruling) {
    Map<String, String> tags = new TreeMap<>();
    if (!ruling.engines().isEmpty()) {
      tags.put(
          "engine", ruling.engines().stream().map(EngineType::id).collect(Collectors.joining(",")));
    }
    ruling.judgement().denial().ifPresent(denial -> tags.put("reason", denial.reason().id()));
    return tags;
  }

  @Override
  public void close() {
    background.shutdownNow();
  }
}

package io.kbguard.cluster.guard;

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
import io.kbguard.cluster.component.DefinitionProfiles;
import io.kbguard.cluster.component.EnsembleReader;
import io.kbguard.cluster.kubeblocks.ResourceTypes;
import io.kbguard.cluster.lease.LedgerStore;
import io.kbguard.cluster.lease.ProposedUpdate;
import io.kbguard.cluster.plan.Disruption;
import io.kbguard.cluster.plan.DisruptionReader;
import io.kbguard.cluster.plan.ManagerAccounts;
import io.kbguard.cluster.status.EngineProber;
import io.kbguard.cluster.status.EnsembleObserver;
import io.kbguard.cluster.status.Observation;
import io.kbguard.cluster.status.PodRoute;
import io.kbguard.ensemble.safety.DenialReason;
import io.kbguard.ensemble.safety.Verdict;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/**
 * The admission on {@code /guard}, which refuses what an ensemble cannot survive. It reads a
 * request into plans, observes the ensembles that those concern, judges the plans, and writes down
 * what it allows.
 */
public final class Guard implements Admission, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Guard.class);

  /** How often a request is judged anew, because another was cleared while it was being judged. */
  private static final int TRIES = 4;

  private final Api api;
  private final GuardSettings settings;
  private final ManagerAccounts managers;
  private final DisruptionReader disruptions;
  private final EnsembleObserver observer;
  private final Clearances clearances;
  private final Rechecks rechecks;
  private final Overrides overrides;
  private final Events events;
  private final RefusedEvictions refusedEvictions;
  private final FallbackGuard fallback;
  private final ClusterInspector inspector;
  private final ExecutorService background =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("kbguard-guard-%d").build());

  public Guard(Api api, StoredAddons stored, Settings settings, Meters meters) {
    this.api = api;
    this.settings = settings.guards();
    Duration probeTime = this.settings.probeTime();
    EnsembleReader ensembles =
        new EnsembleReader(api, new DefinitionProfiles(api, stored, settings.target()));
    EngineProber prober = new EngineProber(api, ensembles, () -> PodRoute.DIRECT, () -> probeTime);
    LedgerStore ledgers = new LedgerStore(api);
    managers = new ManagerAccounts(api, this.settings.managers());
    disruptions = new DisruptionReader(api, ensembles, managers, probeTime);
    observer = new EnsembleObserver(ensembles, prober, ledgers::read, meters);
    clearances = new Clearances(ledgers);
    rechecks = new Rechecks(ensembles, observer, clearances, background);
    events = new Events(api);
    refusedEvictions = new RefusedEvictions(events);
    overrides = new Overrides(api, events, ledgers, background);
    fallback = new FallbackGuard(api, stored, managers);
    inspector = new ClusterInspector(api, ensembles, observer, clearances::note);
  }

  /** Returns an inspector that shares what this guard has seen, and adds to it. */
  public ClusterInspector inspector() {
    return inspector;
  }

  @Override
  public AdmissionResponse review(AdmissionRequest request) {
    if (settings.modeIn(request.namespace()) == Mode.OFF) {
      return AdmissionResponse.ALLOWED;
    }
    Optional<Disruption> disruption = Optional.empty();
    try {
      for (int tries = 0; tries < TRIES; tries++) {
        disruption = disruptions.read(request);
        if (disruption.isEmpty()) {
          return AdmissionResponse.ALLOWED;
        }
        List<Observation> observations =
            observer.observe(disruption.get().ensembles(), disruption.get()::plansFor);
        Assessment assessment = Assessment.of(disruption.get(), observations);
        Optional<AdmissionResponse> response = conclude(request, disruption.get(), assessment);
        if (response.isPresent()) {
          return response.get();
        }
      }
      return withoutVerdict(
          request, disruption, "several other requests are being judged at this moment");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("interrupted while asking an engine", e);
    } catch (KubernetesClientException e) {
      LOG.warn("Could not check {}: {}", request.describe(), ApiFailure.describe(e));
      return withoutVerdict(request, disruption, ApiFailure.forRequester(e));
    }
  }

  @Override
  public AdmissionResponse unjudged(AdmissionRequest request, String cause) {
    return settings.modeIn(request.namespace()) == Mode.OFF
        ? AdmissionResponse.ALLOWED
        : withoutVerdict(request, Optional.empty(), cause);
  }

  private AdmissionResponse withoutVerdict(
      AdmissionRequest request, Optional<Disruption> disruption, String cause) {
    boolean refused =
        settings.modeIn(request.namespace()) == Mode.ENFORCE
            && disruption
                .map(each -> !FallbackGuard.areRepairs(each.plans()))
                .orElseGet(() -> fallback.disrupts(request));
    String text = "could not check this request: " + cause;
    return new AdmissionResponse(
        Optional.of(DenialText.retry(text)).filter(denial -> refused),
        refused ? List.of() : DenialText.warnings(List.of(text)),
        List.of(),
        true,
        Map.of("reason", DenialReason.NOT_CHECKED.id()));
  }

  /** Returns nothing if the verdict was outdated before it could be written down. */
  private Optional<AdmissionResponse> conclude(
      AdmissionRequest request, Disruption disruption, Assessment assessment) {
    List<Observation> observations = assessment.observations();
    boolean allowed = assessment.verdict().allowed();
    boolean takesEffect =
        allowed && !request.isDryRun() && disruption.moment() != Disruption.Moment.STORED;
    for (Observation each : observations) {
      if (each.needsRecheck() || (takesEffect && each.status().snapshot().presumed().isPresent())) {
        rechecks.follow(each.ensemble(), !request.isDryRun());
      }
    }
    // A pod's annotation may be left from long ago, and must not stop an eviction that is safe.
    Optional<Disruption.GuardOverride> override =
        disruption.moment() == Disruption.Moment.POD && allowed
            ? Optional.empty()
            : disruption.override().apply(observations.stream().map(Observation::ledger).toList());
    if (override.isPresent()) {
      return Optional.of(overridden(request, disruption, override.get(), assessment));
    }
    if (takesEffect && !clearances.clear(observations, disruption, isInPlace(request))) {
      return Optional.empty();
    }
    if (!takesEffect && !request.isDryRun()) {
      observations.forEach(clearances::note);
    }
    return Optional.of(respond(request, disruption, assessment));
  }

  private static boolean isInPlace(AdmissionRequest request) {
    return request.resource().equals("pods") && request.operation().equals("UPDATE");
  }

  private AdmissionResponse overridden(
      AdmissionRequest request,
      Disruption disruption,
      Disruption.GuardOverride override,
      Assessment assessment) {
    boolean annotates = disruption.moment() == Disruption.Moment.ANNOTATED;
    Verdict authority =
        override.granted() ? Verdict.SAFE : overrides.authorise(request, disruption.guarded());
    if (!authority.allowed()) {
      String cause = authority.denial().orElseThrow().finding();
      return annotates
          ? AdmissionResponse.allow(
              DenialText.warnings(List.of("this override will not count, since " + cause)))
          : respond(request, disruption, assessment.with(authority));
    }
    if (!request.isDryRun()) {
      keep(request, disruption, override, assessment);
    }
    List<String> warnings = new ArrayList<>(assessment.verdict().warnings());
    assessment
        .verdict()
        .denial()
        .ifPresent(each -> warnings.add(0, "overridden: " + each.finding()));
    Map<String, String> tags = assessment.tags();
    if (!override.granted() && !annotates) {
      tags.put("override", "true");
    }
    return new AdmissionResponse(
        Optional.empty(), DenialText.warnings(warnings), List.of(), false, tags);
  }

  private void keep(
      AdmissionRequest request,
      Disruption disruption,
      Disruption.GuardOverride override,
      Assessment assessment) {
    Disruption.Moment moment = disruption.moment();
    if (moment == Disruption.Moment.STORED || moment == Disruption.Moment.ANNOTATED) {
      assessment.observations().forEach(clearances::note);
      overrides.grant(disruption);
    } else {
      Optional<ProposedUpdate> update =
          Optional.of(disruption.subject())
              .filter(subject -> !override.granted() && moment == Disruption.Moment.APPLIED)
              .map(ProposedUpdate::of);
      for (Observation each : assessment.observations()) {
        clearances.force(each, disruption, isInPlace(request), update);
      }
    }
    boolean starts = moment == Disruption.Moment.STARTED && !assessment.verdict().allowed();
    if (starts || (!override.granted() && moment != Disruption.Moment.ANNOTATED)) {
      overrides.recordOnceStored(request, disruption, override, assessment.verdict());
    }
  }

  private AdmissionResponse respond(
      AdmissionRequest request, Disruption disruption, Assessment assessment) {
    Optional<Verdict.Denial> denial = assessment.verdict().denial();
    boolean evicts = request.subResource().equals("eviction");
    boolean byManager = denial.isPresent() && !evicts && managers.rollsPods(request.user());
    Optional<String> text = denial.map(each -> DenialText.denial(each, disruption, byManager));
    List<String> warnings = new ArrayList<>(assessment.verdict().warnings());
    if (text.isPresent() && settings.modeIn(request.namespace()) == Mode.WARN) {
      warnings.add(0, "would deny: " + text.get());
      text = Optional.empty();
    }
    if (text.isPresent() && !request.isDryRun() && evicts) {
      refusedEvictions.record(disruption.subject(), denial.orElseThrow().reason(), text.get());
    }
    if (text.isPresent()
        && !request.isDryRun()
        && (byManager || disruption.moment() == Disruption.Moment.STARTED)
        && exists(disruption.subject())) {
      events.warn(
          disruption.subject(),
          "HeldBack",
          denial.orElseThrow().reason().id(),
          DenialText.heldBack(disruption, text.get()));
    }
    return new AdmissionResponse(
        text,
        DenialText.warnings(warnings),
        List.of(),
        disruption.moment() == Disruption.Moment.POD,
        assessment.tags());
  }

  private boolean exists(JsonNode subject) {
    return api.get(ResourceTypes.typeOf(subject), Api.namespaceOf(subject), Api.nameOf(subject))
        .filter(stored -> Api.uidOf(stored).equals(Api.uidOf(subject)))
        .isPresent();
  }

  @Override
  public void close() {
    background.shutdownNow();
  }
}

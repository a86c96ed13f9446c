package io.kbguard.cluster.guard;

import com.google.common.collect.Maps;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.kbguard.cluster.admission.AccessReviews;
import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.ApiFailure;
import io.kbguard.cluster.api.Events;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.kubeblocks.OpsRequests;
import io.kbguard.cluster.kubeblocks.ResourceTypes;
import io.kbguard.cluster.lease.LedgerStore;
import io.kbguard.cluster.lease.OverrideAnnotation;
import io.kbguard.cluster.lease.ProposedUpdate;
import io.kbguard.cluster.plan.Disruption;
import io.kbguard.ensemble.safety.DenialReason;
import io.kbguard.ensemble.safety.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/** Checks who may override a guard, and leaves the record of it once the change is stored. */
final class Overrides {
  private static final Logger LOG = LoggerFactory.getLogger(Overrides.class);

  /** The API server gives up on a request after a minute. */
  private static final Duration LONGEST_ADMISSION = Duration.ofSeconds(60);

  private static final Duration FIRST_PAUSE = Duration.ofMillis(20);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(1);

  private final Api api;
  private final Events events;
  private final LedgerStore leases;
  private final Executor background;

  Overrides(Api api, Events events, LedgerStore leases, Executor background) {
    this.api = api;
    this.events = events;
    this.leases = leases;
    this.background = background;
  }

  /** Returns a denial, unless the user has the verb on the guarded object. */
  Verdict authorise(AdmissionRequest request, Disruption.GuardedObject guarded) {
    ResourceDefinitionContext type = guarded.type();
    boolean allowed = AccessReviews.allows(api, request, guarded.overriding(request.namespace()));
    return allowed
        ? Verdict.SAFE
        : Verdict.deny(
            DenialReason.OVERRIDE_FORBIDDEN,
            "%s may not override a guard: that needs the RBAC verb `%s` on %s.%s %s"
                .formatted(
                    request.user(),
                    Disruption.GuardedObject.OVERRIDE_VERB,
                    type.getPlural(),
                    type.getGroup(),
                    guarded.name()),
            "Remove the annotation "
                + OverrideAnnotation.KEY
                + ", or ask someone who has that verb");
  }

  /**
   * Notes that an override's author holds the verb. Without this note it counts for nothing later.
   */
  void grant(Disruption overridden) {
    String digest = OverrideAnnotation.digest(overridden.subject());
    overridden
        .concerned()
        .forEach(each -> leases.update(each, ledger -> ledger.granting(digest, Instant.now())));
  }

  /**
   * Waits in the background for the change to be stored, and then leaves the Event. If it never is,
   * the waiver of its roll is taken back.
   */
  void recordOnceStored(
      AdmissionRequest request,
      Disruption overridden,
      Disruption.GuardOverride override,
      Verdict verdict) {
    String message =
        "%s (%s). Reason given: %s"
            .formatted(
                override.granted()
                    ? "It starts under its override"
                    : request.user() + " overrode kbguard",
                verdict
                    .denial()
                    .map(Verdict.Denial::finding)
                    .orElse("nothing stood against it at that moment"),
                override.reason());
    background.execute(
        () -> {
          try {
            if (awaitStored(request, overridden.subject())) {
              events.warn(overridden.subject(), "GuardOverridden", request.uid(), message);
            } else {
              withdraw(overridden);
            }
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
          } catch (KubernetesClientException e) {
            LOG.warn(
                "Could not take back the waiver of {}: {}",
                request.describe(),
                ApiFailure.describe(e));
          }
        });
  }

  private boolean awaitStored(AdmissionRequest request, JsonNode subject)
      throws InterruptedException {
    Instant deadline = Instant.now().plus(LONGEST_ADMISSION);
    for (Duration pause = FIRST_PAUSE;
        Instant.now().isBefore(deadline);
        pause = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE))) {
      Thread.sleep(pause.toMillis());
      try {
        if (isStored(
            request,
            subject,
            api.get(ResourceTypes.typeOf(subject), request.namespace(), Api.nameOf(subject)))) {
          return true;
        }
      } catch (KubernetesClientException e) {
        LOG.debug("Could not yet tell whether {} was stored", request.describe());
      }
    }
    return false;
  }

  private static boolean isStored(
      AdmissionRequest request, JsonNode subject, Optional<JsonNode> found) {
    Optional<JsonNode> same = found.filter(each -> Api.uidOf(each).equals(Api.uidOf(subject)));
    return switch (request.subResource()) {
      case "eviction" -> same.map(Api::isDeleting).orElse(true);
      case "status" -> same.filter(each -> !OpsRequests.waits(each)).isPresent();
      case "scale" ->
          same.filter(
                  each ->
                      each.at("/spec/replicas").asInt(0)
                          == request.object().at("/spec/replicas").asInt(0))
              .isPresent();
      default -> same.filter(ProposedUpdate.of(subject)::isStoredIn).isPresent();
    };
  }

  private void withdraw(Disruption overridden) {
    ProposedUpdate proposed = ProposedUpdate.of(overridden.subject());
    for (Ensemble ensemble : overridden.ensembles()) {
      leases.update(
          ensemble,
          ledger ->
              ledger.withWaived(
                  Maps.filterValues(ledger.waived(), each -> !proposed.equals(each.update()))));
    }
  }
}

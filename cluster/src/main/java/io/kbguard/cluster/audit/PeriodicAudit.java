package io.kbguard.cluster.audit;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.ApiFailure;
import io.kbguard.cluster.api.Informer;
import io.kbguard.cluster.api.Reconciler;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/** Audits the whole cluster on a period, and publishes the results. */
public final class PeriodicAudit implements Reconciler {
  private static final Logger LOG = LoggerFactory.getLogger(PeriodicAudit.class);

  private final Auditor auditor;
  private final AuditPublisher publisher;
  private final AuditSettings settings;
  private final BooleanSupplier onDuty;

  /** {@code onDuty} tells whether this replica is the elected one, and its caches are filled. */
  public PeriodicAudit(Api api, Auditor auditor, AuditSettings settings, BooleanSupplier onDuty) {
    this.auditor = auditor;
    this.publisher = new AuditPublisher(api);
    this.settings = settings;
    this.onDuty = onDuty;
  }

  @Override
  public List<Informer<JsonNode>> informers() {
    return List.of();
  }

  @Override
  public Instant reconcile(String key) throws InterruptedException {
    if (settings.period().isZero()) {
      return Instant.MAX;
    }
    if (!onDuty.getAsBoolean()) {
      return Instant.MIN;
    }
    Instant start = Instant.now();
    try {
      audit(start);
    } catch (RuntimeException e) {
      // An audit is too much work to repeat at once.
      LOG.error("The audit could not be published", e);
    }
    return start.plus(settings.period());
  }

  private void audit(Instant start) throws InterruptedException {
    Optional<AuditReport> report;
    try {
      report = auditor.run(Optional.empty(), settings.grace(), clusters -> {});
    } catch (KubernetesClientException e) {
      LOG.warn("The audit could not run: {}", ApiFailure.describe(e));
      publisher.publishFailure(ApiFailure.describe(e));
      return;
    } catch (IOException | RuntimeException e) {
      LOG.error("The audit failed", e);
      publisher.publishFailure(ApiFailure.describe(e));
      return;
    }
    // A replica that has lost the election meanwhile would write over newer results.
    if (!onDuty.getAsBoolean()) {
      return;
    }
    if (report.isEmpty()) {
      publisher.publishFailure("KubeBlocks 1.0 or later is not installed");
      return;
    }
    publisher.publish(report.get());
    LOG.info(
        "Audited {} definitions and {} Components in {} ms: {} errors, {} warnings, {} unchecked",
        report.get().definitions(),
        report.get().components(),
        Duration.between(start, Instant.now()).toMillis(),
        report.get().at(AuditItem.Level.ERROR).size(),
        report.get().at(AuditItem.Level.WARNING).size(),
        report.get().at(AuditItem.Level.UNCHECKED).size());
  }
}

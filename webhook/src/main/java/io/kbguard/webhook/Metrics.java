package io.kbguard.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kbguard.cluster.Meters;
import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.admission.AdmissionResponse;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.util.StringUtils;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

/** The server's Prometheus metrics. */
final class Metrics implements Meters {
  // A Component that was deleted, or that another replica now probes, must not alert for ever.
  private static final Duration READING_LIFE = Duration.ofMinutes(10);
  private static final Duration[] BUCKETS =
      Stream.of(5, 25, 100, 250, 1_000, 2_500, 5_000, 10_000, 15_000)
          .map(millis -> Duration.ofMillis(millis))
          .toArray(Duration[]::new);

  private record Reading(int failures, Instant taken) {}

  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final Counter overrides =
      Counter.builder("kbguard.overrides")
          .description("Requests that an override let through")
          .register(registry);
  private final MultiGauge tolerated =
      MultiGauge.builder("kbguard.ensemble.failures.tolerated")
          .description("Further failures that a Component bears; below zero it has no quorum")
          .register(registry);
  private final Map<Tags, Reading> readings = new ConcurrentHashMap<>();
  private final InstantSource clock;
  private volatile Instant nextSweep = Instant.MIN;

  Metrics(InstantSource clock) {
    this.clock = clock;
    new JvmMemoryMetrics().bindTo(registry);
  }

  /** Prometheus cannot see the first rise of a counter that it has never seen at zero. */
  void expect(String webhook) {
    decisions(webhook, AdmissionResponse.UNCHECKED, "", "").increment(0);
  }

  /** Takes the replica's own state, which is read at each scrape. */
  void watch(Supplier<Instant> certificateExpiry, BooleanSupplier leader, BooleanSupplier ready) {
    gauge(
        "kbguard.certificate.expiry.timestamp.seconds",
        "When the served certificate, or its CA, expires",
        () -> certificateExpiry.get().getEpochSecond());
    gauge("kbguard.leader", "1 on the elected replica", () -> leader.getAsBoolean() ? 1 : 0);
    gauge("kbguard.ready", "1 while the replica is ready", () -> ready.getAsBoolean() ? 1 : 0);
  }

  private void gauge(String name, String description, Supplier<Number> value) {
    Gauge.builder(name, value).description(description).register(registry);
  }

  void count(String webhook, AdmissionRequest request, AdmissionResponse response, Duration took) {
    Map<String, String> tags = response.tags();
    String engine = tags.getOrDefault("engine", "");
    decisions(webhook, response.outcome(), engine, tags.getOrDefault("reason", "")).increment();
    for (String rule : StringUtils.commaDelimitedListToSet(tags.get("rule"))) {
      Counter.builder("kbguard.rule.verdicts")
          .description("Requests that a rule denied or warned of")
          .tags("rule", rule, "verdict", response.outcome(), "engine", engine)
          .register(registry)
          .increment();
    }
    timer(webhook).record(took);
    if (tags.containsKey("override") && response.denial().isEmpty() && !request.isDryRun()) {
      overrides.increment();
    }
  }

  /** Counts a request that got an HTTP error in place of a response. */
  void countHttpError(String webhook, String reason) {
    decisions(webhook, AdmissionResponse.UNCHECKED, "", reason).increment();
  }

  private Counter decisions(String webhook, String verdict, String engine, String reason) {
    return Counter.builder("kbguard.decisions")
        .description("Admission requests answered")
        .tags("webhook", webhook, "verdict", verdict, "engine", engine, "reason", reason)
        .register(registry);
  }

  private Timer timer(String webhook) {
    return Timer.builder("kbguard.decision")
        .description("Time taken to judge a request")
        .tag("webhook", webhook)
        .serviceLevelObjectives(BUCKETS)
        .register(registry);
  }

  @Override
  public void probeFailed(String engine) {
    Counter.builder("kbguard.probe.failures")
        .description("Probes that no member answered")
        .tag("engine", engine)
        .register(registry)
        .increment();
  }

  @Override
  public void failuresTolerated(String namespace, String component, String engine, int failures) {
    // With no scraper, nothing else would forget them.
    if (!clock.instant().isBefore(nextSweep)) {
      forgetOldReadings();
    }
    readings.put(
        Tags.of("namespace", namespace, "component", component, "engine", engine),
        new Reading(failures, clock.instant()));
  }

  private void forgetOldReadings() {
    nextSweep = clock.instant().plus(READING_LIFE);
    Instant oldest = clock.instant().minus(READING_LIFE);
    readings.values().removeIf(reading -> reading.taken().isBefore(oldest));
  }

  synchronized String scrape() {
    forgetOldReadings();
    tolerated.register(
        readings.entrySet().stream()
            .<MultiGauge.Row<?>>map(
                each -> MultiGauge.Row.of(each.getKey(), each.getValue().failures()))
            .toList(),
        true);
    return registry.scrape();
  }

  /** Serves {@code /metrics}, and nothing else, in plain HTTP. */
  DisposableServer listen(String address, int port) {
    Mono<String> page = Mono.fromSupplier(this::scrape).subscribeOn(Schedulers.boundedElastic());
    return HttpServer.create()
        .host(address)
        .port(port)
        .route(
            routes ->
                routes.get(
                    "/metrics",
                    (request, response) ->
                        response
                            .header("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
                            .sendString(page, UTF_8)))
        .bindNow();
  }
}

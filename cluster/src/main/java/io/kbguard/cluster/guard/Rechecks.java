package io.kbguard.cluster.guard;

import static java.util.Objects.requireNonNull;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.ApiFailure;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.component.EnsembleReader;
import io.kbguard.cluster.status.EnsembleObserver;
import io.kbguard.cluster.status.Observation;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps looking at an ensemble that has no leader, or that waits for a member. Without that, nobody
 * could tell a later outage from the one that was seen.
 */
final class Rechecks {
  private static final Logger LOG = LoggerFactory.getLogger(Rechecks.class);
  private static final Duration PAUSE = Duration.ofSeconds(3);
  private static final Duration LONGEST = Duration.ofMinutes(30);
  private static final int MOST_AT_ONCE = 100;

  /** Until when an ensemble is looked at, and whether its Lease may be written. */
  private record Schedule(Instant until, boolean writes) {}

  private final EnsembleReader ensembles;
  private final EnsembleObserver observer;
  private final Clearances clearances;
  private final Executor background;
  private final Map<String, Schedule> schedules = new HashMap<>();

  Rechecks(
      EnsembleReader ensembles,
      EnsembleObserver observer,
      Clearances clearances,
      Executor background) {
    this.ensembles = ensembles;
    this.observer = observer;
    this.clearances = clearances;
    this.background = background;
  }

  /** A dry run writes nothing, so what follows from one stays in this process. */
  synchronized void follow(Ensemble ensemble, boolean writes) {
    String uid = Api.uidOf(ensemble.owner());
    Schedule earlier = schedules.get(uid);
    if (earlier != null || schedules.size() < MOST_AT_ONCE) {
      schedules.put(
          uid,
          new Schedule(
              Instant.now().plus(LONGEST), writes || (earlier != null && earlier.writes())));
      if (earlier == null) {
        background.execute(() -> run(uid, ensemble));
      }
    }
  }

  private void run(String uid, Ensemble ensemble) {
    try {
      Schedule schedule;
      boolean open;
      do {
        Thread.sleep(PAUSE.toMillis());
        schedule = scheduleFor(uid);
        open = recheck(ensemble, schedule.writes()) && Instant.now().isBefore(schedule.until());
      } while (open || !end(uid, schedule));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean recheck(Ensemble known, boolean writes) throws InterruptedException {
    try {
      List<Observation> observations =
          observer.observe(
              ensembles.again(known).filter(each -> !each.isEnding()).stream().toList(),
              each -> List.of());
      if (writes) {
        observations.forEach(clearances::note);
      }
      return observations.stream().anyMatch(Observation::needsRecheck);
    } catch (RuntimeException e) {
      LOG.debug(
          "Could not look at {}/{} again: {}",
          known.namespace(),
          known.name(),
          ApiFailure.describe(e));
      return true;
    }
  }

  private synchronized Schedule scheduleFor(String uid) {
    return requireNonNull(schedules.get(uid));
  }

  /** Returns false if a request has renewed the schedule meanwhile. */
  private synchronized boolean end(String uid, Schedule last) {
    return schedules.remove(uid, last);
  }
}

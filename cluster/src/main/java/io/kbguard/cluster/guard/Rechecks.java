package io.kbguard.cluster.guard;

import static java.util.Objects.requireNonNull;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.ApiFailure;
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
  private record Order(Instant until, boolean writes) {}

  private final Ensembles ensembles;
  private final Observer observer;
  private final Clerk clerk;
  private final Executor background;
  private final Map<String, Order> orders = new HashMap<>();

  Rechecks(Ensembles ensembles, Observer observer, Clerk clerk, Executor background) {
    this.ensembles = ensembles;
    this.observer = observer;
    this.clerk = clerk;
    this.background = background;
  }

  /** A dry run writes nothing, so what follows from one stays in this process. */
  synchronized void follow(Ensemble ensemble, boolean writes) {
    String uid = Api.uidOf(ensemble.owner());
    Order earlier = orders.get(uid);
    if (earlier != null || orders.size() < MOST_AT_ONCE) {
      orders.put(
          uid,
          new Order(Instant.now().plus(LONGEST), writes || (earlier != null && earlier.writes())));
      if (earlier == null) {
        background.execute(() -> run(uid, ensemble));
      }
    }
  }

  private void run(String uid, Ensemble ensemble) {
    try {
      Order order;
      boolean open;
      do {
        Thread.sleep(PAUSE.toMillis());
        order = orderFor(uid);
        open = lookAgain(ensemble, order.writes()) && Instant.now().isBefore(order.until());
      } while (open || !end(uid, order));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean lookAgain(Ensemble known, boolean writes) throws InterruptedException {
    try {
      List<Look> looks =
          observer.look(
              ensembles.again(known).filter(each -> !each.isEnding()).stream().toList(), List.of());
      if (writes) {
        looks.forEach(clerk::note);
      }
      return looks.stream().anyMatch(Look::isOpen);
    } catch (RuntimeException e) {
      LOG.debug(
          "Could not look at {}/{} again: {}",
          known.namespace(),
          known.name(),
          ApiFailure.describe(e));
      return true;
    }
  }

  private synchronized Order orderFor(String uid) {
    return requireNonNull(orders.get(uid));
  }

  /** Returns false if a request has renewed the order meanwhile. */
  private synchronized boolean end(String uid, Order last) {
    return orders.remove(uid, last);
  }
}

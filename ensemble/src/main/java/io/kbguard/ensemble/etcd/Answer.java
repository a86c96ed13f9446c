package io.kbguard.ensemble.etcd;

import java.util.Optional;

/**
 * What one member has told through its client port.
 *
 * @param listing empty for a learner, which shows none
 * @param confirmed whether it has completed a linearizable read
 */
record Answer(Report report, Optional<Listing> listing, boolean confirmed) {
  /** Returns 0 if the member has not told it. */
  long clusterId() {
    return listing.map(Listing::clusterId).orElse(report.clusterId());
  }

  boolean mayBelongTo(long cluster) {
    return clusterId() == 0 || clusterId() == cluster;
  }
}

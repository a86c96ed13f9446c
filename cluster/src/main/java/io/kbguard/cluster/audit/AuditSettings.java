package io.kbguard.cluster.audit;

import java.time.Duration;

/**
 * What the user has chosen for the audit.
 *
 * @param period the time from the start of one audit to the next; zero for no audit
 * @param grace how long a pod or a scale may take before that is a finding
 */
public record AuditSettings(Duration period, Duration grace) {
  public static final AuditSettings DEFAULT =
      new AuditSettings(Duration.ofMinutes(5), Duration.ofMinutes(5));
  public static final AuditSettings OFF = new AuditSettings(Duration.ZERO, DEFAULT.grace);
}

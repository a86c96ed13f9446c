package io.kbguard.cluster.admission;

/** What admission does with a finding. */
public enum Mode {
  /** Deny on an error, and warn of the rest. */
  ENFORCE,
  /** Only warn. */
  WARN,
  /** Say nothing. */
  OFF
}

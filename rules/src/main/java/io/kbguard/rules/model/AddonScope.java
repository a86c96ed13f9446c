package io.kbguard.rules.model;

/** How much of an addon the rules are shown. What they cannot see is unknown, never missing. */
public enum AddonScope {
  /** Everything: a chart, or a Helm release. */
  WHOLE,
  /** Some manifests. A kind of which none is given is unknown. */
  EXCERPT,
  /** A cluster's objects, to which more may be added at any moment. */
  CLUSTER
}

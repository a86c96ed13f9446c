package io.kbguard.ensemble.safety;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Whether a plan may go ahead.
 *
 * @param outage whether it is allowed though the ensemble stops, since no wait would avoid that
 */
public record Verdict(Optional<Denial> denial, List<String> warnings, boolean outage) {
  public static final Verdict SAFE = warn(List.of());

  /**
   * A refusal. Neither part ends with a full stop.
   *
   * @param finding what would happen, with the numbers
   * @param advice the next step
   */
  public record Denial(DenialReason reason, String finding, String advice) {}

  public static Verdict deny(DenialReason reason, String finding, String advice) {
    return new Verdict(Optional.of(new Denial(reason, finding, advice)), List.of(), false);
  }

  public static Verdict warn(String warning) {
    return warn(List.of(warning));
  }

  public static Verdict warn(List<String> warnings) {
    return new Verdict(Optional.empty(), warnings, false);
  }

  /** Allows an outage that cannot be avoided. */
  static Verdict warnOfOutage(String warning) {
    return new Verdict(Optional.empty(), List.of(warning), true);
  }

  public boolean allowed() {
    return denial.isEmpty();
  }

  /** Returns this if it is a denial, or else the next verdict, with the warnings of both. */
  public Verdict and(Supplier<Verdict> next) {
    if (!allowed()) {
      return this;
    }
    Verdict other = next.get();
    return new Verdict(
        other.denial,
        Stream.concat(warnings.stream(), other.warnings.stream()).distinct().toList(),
        outage || other.outage);
  }

  /** Adds a phrase to the denial, or else gives it as a warning. */
  Verdict noting(String phrase) {
    return denial
        .map(each -> new Denial(each.reason(), each.finding() + "; " + phrase, each.advice()))
        .map(each -> new Verdict(Optional.of(each), warnings, outage))
        .orElseGet(() -> and(() -> warn(phrase)));
  }

  /** Turns a denial into a warning. */
  public Verdict relaxed() {
    return denial.map(each -> warn(each.finding())).orElse(this);
  }

  /** Begins the finding and each warning with the name of their ensemble. */
  public Verdict about(String ensemble) {
    String prefix = ensemble + ": ";
    return new Verdict(
        denial.map(each -> new Denial(each.reason(), prefix + each.finding(), each.advice())),
        warnings.stream().map(each -> prefix + each).toList(),
        outage);
  }

  Verdict withAdvice(Function<Denial, String> advice) {
    return new Verdict(
        denial.map(each -> new Denial(each.reason(), each.finding(), advice.apply(each))),
        warnings,
        outage);
  }
}

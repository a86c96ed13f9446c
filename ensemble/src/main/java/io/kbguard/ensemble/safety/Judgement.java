package io.kbguard.ensemble.safety;

import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Whether a plan may go ahead. */
public record Judgement(Optional<Denial> denial, List<String> warnings) {
  public static final Judgement SAFE = new Judgement(Optional.empty(), List.of());

  /**
   * A refusal. Neither part ends with a full stop.
   *
   * @param finding what would happen, with the numbers
   * @param advice the next step
   */
  public record Denial(Reason reason, String finding, String advice) {}

  public static Judgement deny(Reason reason, String finding, String advice) {
    return new Judgement(Optional.of(new Denial(reason, finding, advice)), List.of());
  }

  public static Judgement warn(String warning) {
    return new Judgement(Optional.empty(), List.of(warning));
  }

  public boolean allowed() {
    return denial.isEmpty();
  }

  /** Returns this if it is a denial, or else the next judgement, with the warnings of both. */
  public Judgement and(Supplier<Judgement> next) {
    if (!allowed()) {
      return this;
    }
    Judgement other = next.get();
    return new Judgement(
        other.denial,
        Stream.concat(warnings.stream(), other.warnings.stream()).distinct().toList());
  }

  /** Adds a phrase to the denial, or else gives it as a warning. */
  Judgement noting(String phrase) {
    return denial
        .map(each -> new Denial(each.reason(), each.finding() + "; " + phrase, each.advice()))
        .map(each -> new Judgement(Optional.of(each), warnings))
        .orElseGet(() -> and(() -> warn(phrase)));
  }

  /** Turns a denial into a warning. */
  Judgement relaxed() {
    return denial.map(each -> warn(each.finding())).orElse(this);
  }
}

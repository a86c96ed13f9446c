package io.kbguard.cluster.guard;

import io.kbguard.ensemble.EngineType;
import io.kbguard.ensemble.safety.Judgement;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** The judgement on all changes of one request, in words that name the ensembles. */
record Ruling(Judgement judgement, Set<EngineType> engines) {
  static final Ruling SAFE = new Ruling(Judgement.SAFE, Set.of());

  static Ruling of(List<Look> looks, List<Change> changes) {
    return looks.stream().map(look -> of(look, changes)).reduce(SAFE, Ruling::and);
  }

  static Ruling of(Look look, List<Change> changes) {
    return Change.plansFor(look.ensemble(), changes)
        .map(plan -> about(look.ensemble(), look.judge(plan)))
        .reduce(SAFE, Ruling::and);
  }

  static Ruling about(Ensemble ensemble, Judgement judgement) {
    String prefix = ensemble.name() + ": ";
    return new Ruling(
        new Judgement(
            judgement
                .denial()
                .map(
                    each ->
                        new Judgement.Denial(
                            each.reason(), prefix + each.finding(), each.advice())),
            judgement.warnings().stream().map(each -> prefix + each).toList()),
        Set.of(ensemble.profile().engine()));
  }

  Ruling and(Ruling other) {
    if (!judgement.allowed()) {
      return this;
    }
    Set<EngineType> both = new TreeSet<>(other.engines);
    both.addAll(other.judgement.allowed() ? engines : Set.of());
    return new Ruling(judgement.and(other::judgement), both);
  }
}

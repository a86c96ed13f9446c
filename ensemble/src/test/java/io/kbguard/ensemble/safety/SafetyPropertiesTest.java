package io.kbguard.ensemble.safety;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

/** Holds the arithmetic against {@link VoterModel}. */
class SafetyPropertiesTest {
  private static final String SEED = "20261225";

  /**
   * Members are healthy (F), down (D), frozen (S) or observers (O). {@code chosen} are the plan's.
   */
  record World(String letters, Set<String> chosen, boolean leaves, boolean joinStep) {
    Set<String> named(String kinds) {
      return IntStream.range(0, letters.length())
          .filter(i -> kinds.indexOf(letters.charAt(i)) >= 0)
          .mapToObj(i -> "m" + i)
          .collect(Collectors.toSet());
    }

    VoterModel model() {
      return new VoterModel(named("FDS"), named("FO"));
    }

    /** Returns what a probe would see: without a majority, the live members wait for a leader. */
    EnsembleStatus status() {
      String seen = model().works() ? letters.replaceFirst("F", "L") : letters.replace('F', 'W');
      return Examples.with(
          Examples.later(
              Examples.unready(Examples.quorum(seen), named("D").toArray(String[]::new))),
          joinStep ? MembershipPolicy.Growth.CATCHES_UP_FIRST : MembershipPolicy.Growth.VOTES_FIRST,
          leaves);
    }

    Verdict judge(Plan plan) {
      return Safety.judge(status(), plan);
    }

    boolean isWholeAndSmall() {
      return model().listed().size() <= 2 && named("DS").isEmpty();
    }

    boolean choosesVoter() {
      return !Collections.disjoint(chosen, model().listed());
    }
  }

  @Provide
  Arbitrary<World> worlds() {
    Arbitrary<String> others =
        Arbitraries.of("F", "F", "F", "F", "D", "S", "O")
            .list()
            .ofMaxSize(6)
            .map(each -> String.join("", each));
    Arbitrary<Boolean> flags = Arbitraries.of(true, false);
    return others.flatMap(
        rest ->
            Combinators.combine(
                    Arbitraries.integers()
                        .between(0, rest.length())
                        .map(i -> "m" + i)
                        .set()
                        .ofMinSize(1)
                        .ofMaxSize(Math.min(4, rest.length() + 1)),
                    flags,
                    flags)
                .as((chosen, leaves, joinStep) -> new World("F" + rest, chosen, leaves, joinStep)));
  }

  @Property(seed = SEED, tries = 2000)
  void rollIsAllowedExactlyWhenItKeepsQuorumOrMustLoseIt(
      @ForAll("worlds") World world, @ForAll @IntRange(min = 1, max = 3) int atOnce) {
    Verdict verdict =
        world.judge(Plan.of("restart", Plan.Kind.ROUTINE).stopping(world.chosen(), atOnce));

    boolean stopsNothing = Collections.disjoint(world.chosen(), world.named("F"));
    boolean safe = stopsNothing || world.model().survivesRoll(world.chosen(), atOnce);
    assertThat(verdict.allowed()).isEqualTo(safe || world.isWholeAndSmall());
    assertThat(verdict.warnings().isEmpty()).isEqualTo(safe || !verdict.allowed());
  }

  @Property(seed = SEED, tries = 2000)
  void scaleInIsAllowedExactlyWhenEveryOrderKeepsQuorum(@ForAll("worlds") World world) {
    Verdict verdict = world.judge(Plan.of("scale-in", Plan.Kind.ROUTINE).removing(world.chosen()));

    assertThat(verdict.allowed())
        .isEqualTo(
            !world.choosesVoter() || world.model().survivesRemoval(world.chosen(), world.leaves()));
  }

  @Property(seed = SEED, tries = 2000)
  void rebuildInPlaceIsAllowedExactlyWhenTheOthersHoldQuorum(@ForAll("worlds") World world) {
    Verdict verdict = world.judge(Plan.of("rebuild", Plan.Kind.REBUILD).wiping(world.chosen()));

    assertThat(verdict.allowed())
        .isEqualTo(!world.choosesVoter() || world.model().survivesRemoval(world.chosen(), false));
  }

  @Property(seed = SEED, tries = 2000)
  void scaleOutIsAllowedExactlyWhenTheLongerListKeepsQuorum(@ForAll("worlds") World world) {
    assertThat(world.judge(Examples.add("new")).allowed())
        .isEqualTo(world.model().survivesJoin(world.joinStep()));
  }

  @Property(seed = SEED, tries = 2000)
  void evictionsThatWereClearedOneByOneAreSafeTogether(@ForAll("worlds") World world) {
    Set<String> cleared = new TreeSet<>();
    for (String pod : new TreeSet<>(world.named("F"))) {
      if (Safety.judge(world.status().withGoing(Set.copyOf(cleared)), Examples.evict(pod))
          .allowed()) {
        cleared.add(pod);
      }
    }

    if (world.isWholeAndSmall()) {
      assertThat(cleared).hasSize(1);
    } else {
      assertThat(cleared.isEmpty() || world.model().survivesRoll(cleared, cleared.size())).isTrue();
      assertThat(cleared).hasSize(Math.max(0, world.status().failuresTolerated().orElseThrow()));
    }
  }

  @Property(seed = SEED, tries = 2000)
  void noRepairIsDeniedEvenWhileOthersAreClearedToGo(@ForAll("worlds") World world) {
    EnsembleStatus busy = world.status().withGoing(world.chosen());
    boolean works = world.model().works();

    for (String dead : world.named("D")) {
      assertThat(Safety.judge(busy, Examples.evict(dead)).allowed()).isTrue();
      assertThat(Safety.judge(busy, Examples.step(dead)).allowed()).isTrue();
      assertThat(
              Safety.judge(busy, Examples.roll(Plan.Kind.CHANGE, world.letters().length(), 1))
                  .allowed())
          .isTrue();
      assertThat(Safety.judge(busy, Examples.wipe(dead)).allowed()).isEqualTo(works);
      assertThat(Safety.judge(busy, Examples.remove(dead)).allowed()).isEqualTo(works);
      assertThat(
              Safety.judge(
                      busy,
                      Plan.of("rebuild", Plan.Kind.REBUILD)
                          .removing(Set.of(dead))
                          .adding(Set.of("new")))
                  .allowed())
          .isEqualTo(works);
    }
    assertThat(
            works
                || Safety.judge(busy, Examples.roll(Plan.Kind.CHANGE, world.letters().length(), 1))
                    .allowed())
        .isTrue();
  }
}

package io.kbguard.ensemble.safety;

import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * An ensemble as two sets: who is listed as a voter, and who runs. It knows nothing of the rules,
 * and finds an outage by trying a plan's steps in every order.
 */
record VoterModel(Set<String> listed, Set<String> running) {
  boolean works() {
    return 2 * listed.stream().filter(running::contains).count() > listed.size();
  }

  VoterModel stop(String name) {
    return new VoterModel(listed, minus(running, name));
  }

  /** Whether it works whichever members of a roll are down together. */
  boolean survivesRoll(Set<String> pods, int atOnce) {
    return works()
        && (atOnce == 0
            || pods.stream().allMatch(pod -> stop(pod).survivesRoll(minus(pods, pod), atOnce - 1)));
  }

  /** Whether it works before and after each removal. */
  boolean survivesRemoval(Set<String> pods, boolean unlists) {
    return works()
        && pods.stream()
            .allMatch(
                pod ->
                    new VoterModel(unlists ? minus(listed, pod) : listed, minus(running, pod))
                        .survivesRemoval(minus(pods, pod), unlists));
  }

  /** Whether it works from the moment that a new voter is listed. */
  boolean survivesJoin(boolean runsFirst) {
    return works() && new VoterModel(plus(listed), runsFirst ? plus(running) : running).works();
  }

  private static Set<String> plus(Set<String> names) {
    return Stream.concat(names.stream(), Stream.of("new")).collect(Collectors.toSet());
  }

  private static Set<String> minus(Set<String> names, String name) {
    return names.stream().filter(each -> !each.equals(name)).collect(Collectors.toSet());
  }
}

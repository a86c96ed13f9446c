package io.kbguard.ensemble.probe;

import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.MemberStatus.Vote;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Stream;

/** Says which entry of a member list each endpoint stands for. No entry counts twice. */
public final class MemberMatching {
  private final boolean listKnown;
  private final Map<Endpoint, String> reported;
  private final List<MemberEntry> unmatched;
  private final Map<Endpoint, MemberEntry> taken = new HashMap<>();
  private final Set<Endpoint> guessed = new HashSet<>();

  /**
   * Matches by id, then by host and port, then by host alone.
   *
   * @param memberEntries empty if nobody showed a list
   * @param reported the id that each endpoint gave as its own, if it did
   */
  public MemberMatching(
      List<Endpoint> endpoints, List<MemberEntry> memberEntries, Map<Endpoint, String> reported) {
    this.listKnown = !memberEntries.isEmpty();
    this.reported = reported;
    this.unmatched = new ArrayList<>(memberEntries);
    assign(endpoints, (listed, endpoint) -> listed.id().equals(reported.get(endpoint)));
    List<Endpoint> others = endpoints.stream().filter(each -> !reported.containsKey(each)).toList();
    assign(
        others, (listed, each) -> listed.isOnHostOf(each) && listed.ports().contains(each.port()));
    // On a host that several endpoints share, another port means another member.
    assign(
        others,
        (listed, each) ->
            listed.isOnHostOf(each) && (listed.ports().isEmpty() || hasOwnHost(each, endpoints)));
  }

  private static boolean hasOwnHost(Endpoint endpoint, List<Endpoint> all) {
    return endpoint.ownHost().isEmpty()
        || all.stream().filter(each -> each.ownHost().equals(endpoint.ownHost())).count() == 1;
  }

  private void assign(List<Endpoint> endpoints, BiPredicate<MemberEntry, Endpoint> fits) {
    List<MemberEntry> candidates = List.copyOf(unmatched);
    for (Endpoint endpoint : endpoints) {
      List<MemberEntry> fitting =
          candidates.stream().filter(listed -> fits.test(listed, endpoint)).toList();
      Optional<MemberEntry> first = fitting.stream().filter(unmatched::contains).findFirst();
      if (first.isPresent() && taken.putIfAbsent(endpoint, first.get()) == null) {
        unmatched.remove(first.get());
        if (fitting.size() > 1) {
          guessed.add(endpoint);
        }
      }
    }
  }

  /** Gives each running endpoint that has told no id one of the vacant entries, by guess. */
  MemberMatching pairingTheRest(List<Endpoint> endpoints) {
    for (Endpoint endpoint : endpoints) {
      if (!unmatched.isEmpty()
          && !endpoint.host().isEmpty()
          && !reported.containsKey(endpoint)
          && !taken.containsKey(endpoint)) {
        taken.put(endpoint, unmatched.remove(0));
        guessed.add(endpoint);
      }
    }
    return this;
  }

  public Optional<MemberEntry> memberEntry(Endpoint endpoint) {
    return Optional.ofNullable(taken.get(endpoint));
  }

  /** Returns an endpoint's id, unless that is a guess: people remove members by it. */
  public String id(Endpoint endpoint) {
    return memberEntry(endpoint)
        .filter(listed -> !guessed.contains(endpoint))
        .map(MemberEntry::id)
        .orElse(reported.getOrDefault(endpoint, ""));
  }

  public Vote vote(Endpoint endpoint) {
    return memberEntry(endpoint)
        .map(MemberEntry::vote)
        .orElse(listKnown ? Vote.UNLISTED : Vote.UNKNOWN);
  }

  /** Returns the entries that no endpoint stands for. */
  public List<MemberEntry> unmatched() {
    return List.copyOf(unmatched);
  }

  public MemberStatus unheard(Endpoint endpoint, ProbeFailure silence) {
    return silence.member(endpoint.name(), id(endpoint), vote(endpoint));
  }

  /** Returns a member for each endpoint, in their order, and then one for each vacant entry. */
  public List<MemberStatus> members(
      List<Endpoint> endpoints, Function<Endpoint, MemberStatus> member) {
    return Stream.concat(
            endpoints.stream().distinct().map(member),
            unmatched.stream()
                .map(
                    listed ->
                        ProbeFailure.ONLY_LISTED.member(listed.name(), listed.id(), listed.vote())))
        .toList();
  }
}

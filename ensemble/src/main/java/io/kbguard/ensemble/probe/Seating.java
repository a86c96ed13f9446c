package io.kbguard.ensemble.probe;

import io.kbguard.ensemble.safety.Endpoint;
import io.kbguard.ensemble.safety.Member;
import io.kbguard.ensemble.safety.Member.Vote;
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
public final class Seating {
  private final boolean listKnown;
  private final Map<Endpoint, String> reported;
  private final List<Seat> vacant;
  private final Map<Endpoint, Seat> taken = new HashMap<>();
  private final Set<Endpoint> guessed = new HashSet<>();

  /**
   * Matches by id, then by host and port, then by host alone.
   *
   * @param seats empty if nobody showed a list
   * @param reported the id that each endpoint gave as its own, if it did
   */
  public Seating(List<Endpoint> endpoints, List<Seat> seats, Map<Endpoint, String> reported) {
    this.listKnown = !seats.isEmpty();
    this.reported = reported;
    this.vacant = new ArrayList<>(seats);
    assign(endpoints, (seat, endpoint) -> seat.id().equals(reported.get(endpoint)));
    List<Endpoint> others = endpoints.stream().filter(each -> !reported.containsKey(each)).toList();
    assign(others, (seat, each) -> seat.isOnHostOf(each) && seat.ports().contains(each.port()));
    // On a host that several endpoints share, another port means another member.
    assign(
        others,
        (seat, each) ->
            seat.isOnHostOf(each) && (seat.ports().isEmpty() || hasOwnHost(each, endpoints)));
  }

  private static boolean hasOwnHost(Endpoint endpoint, List<Endpoint> all) {
    return endpoint.ownHost().isEmpty()
        || all.stream().filter(each -> each.ownHost().equals(endpoint.ownHost())).count() == 1;
  }

  private void assign(List<Endpoint> endpoints, BiPredicate<Seat, Endpoint> fits) {
    List<Seat> candidates = List.copyOf(vacant);
    for (Endpoint endpoint : endpoints) {
      List<Seat> fitting = candidates.stream().filter(seat -> fits.test(seat, endpoint)).toList();
      Optional<Seat> first = fitting.stream().filter(vacant::contains).findFirst();
      if (first.isPresent() && taken.putIfAbsent(endpoint, first.get()) == null) {
        vacant.remove(first.get());
        if (fitting.size() > 1) {
          guessed.add(endpoint);
        }
      }
    }
  }

  public Optional<Seat> seat(Endpoint endpoint) {
    return Optional.ofNullable(taken.get(endpoint));
  }

  /** Returns an endpoint's id, unless that is a guess: people remove members by it. */
  public String id(Endpoint endpoint) {
    return seat(endpoint)
        .filter(seat -> !guessed.contains(endpoint))
        .map(Seat::id)
        .orElse(reported.getOrDefault(endpoint, ""));
  }

  public Vote vote(Endpoint endpoint) {
    return seat(endpoint).map(Seat::vote).orElse(listKnown ? Vote.UNLISTED : Vote.UNKNOWN);
  }

  /** Returns the entries that no endpoint stands for. */
  public List<Seat> vacant() {
    return List.copyOf(vacant);
  }

  public Member unheard(Endpoint endpoint, Silence silence) {
    return silence.member(endpoint.name(), id(endpoint), vote(endpoint));
  }

  /** Returns a member for each endpoint, in their order, and then one for each vacant entry. */
  public List<Member> members(List<Endpoint> endpoints, Function<Endpoint, Member> member) {
    return Stream.concat(
            endpoints.stream().distinct().map(member),
            vacant.stream()
                .map(seat -> Silence.ONLY_LISTED.member(seat.name(), seat.id(), seat.vote())))
        .toList();
  }
}

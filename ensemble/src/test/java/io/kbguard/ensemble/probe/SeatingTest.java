package io.kbguard.ensemble.probe;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.ensemble.safety.Endpoint;
import io.kbguard.ensemble.safety.Member;
import io.kbguard.ensemble.safety.Member.Vote;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SeatingTest {
  private static Seat seat(String id, String host, Integer... ports) {
    return new Seat(id, host, Vote.VOTER, List.of(host), List.of(ports));
  }

  private static Endpoint local(int port) {
    return new Endpoint("localhost:" + port, "localhost", port);
  }

  @Test
  void endpointsOnOneHostAreToldApartByIdAndThenByPort() {
    List<Endpoint> endpoints = List.of(local(1), local(2), local(3));
    List<Seat> seats =
        List.of(seat("a", "127.0.0.1", 2), seat("b", "far", 9), seat("c", "127.0.0.1", 4));

    Seating seating = new Seating(endpoints, seats, Map.of(local(1), "b"));

    assertThat(endpoints).map(seating::id).containsExactly("b", "a", "");
    assertThat(seating.vote(local(3))).isEqualTo(Vote.UNLISTED);
    assertThat(seating.vacant()).containsExactly(seats.get(2));
  }

  @Test
  void silentEndpointsThatCannotBeToldApartHaveVotesButNoIds() {
    List<Endpoint> endpoints = List.of(local(1), local(2));

    Seating seating =
        new Seating(endpoints, List.of(seat("a", "localhost"), seat("b", "localhost")), Map.of());

    assertThat(endpoints).map(seating::vote).containsOnly(Vote.VOTER);
    assertThat(endpoints).map(seating::id).containsOnly("");
  }

  @Test
  void memberThatIsGivenTwiceVotesOnce() {
    List<Endpoint> endpoints = List.of(local(1), local(2), local(1));

    Seating seating =
        new Seating(endpoints, List.of(seat("a", "far")), Map.of(local(1), "a", local(2), "a"));

    assertThat(seating.members(endpoints, each -> seating.unheard(each, Silence.TIMEOUT)))
        .map(Member::vote)
        .containsExactly(Vote.VOTER, Vote.UNLISTED);
  }

  @Test
  void absentPodHasTheSeatOfItsOwnNameAndNotOfALongerOne() {
    Endpoint absent = new Endpoint("zk-1", "", 2181);

    Seating seating =
        new Seating(
            List.of(absent), List.of(seat("10", "zk-10.svc"), seat("1", "zk-1.svc")), Map.of());

    assertThat(seating.id(absent)).isEqualTo("1");
  }
}

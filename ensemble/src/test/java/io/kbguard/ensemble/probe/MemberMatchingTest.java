package io.kbguard.ensemble.probe;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.MemberStatus.Vote;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MemberMatchingTest {
  private static MemberEntry memberEntry(String id, String host, Integer... ports) {
    return new MemberEntry(id, host, Vote.VOTER, List.of(host), List.of(ports));
  }

  private static Endpoint local(int port) {
    return new Endpoint("localhost:" + port, "localhost", port);
  }

  @Test
  void endpointsOnOneHostAreToldApartByIdAndThenByPort() {
    List<Endpoint> endpoints = List.of(local(1), local(2), local(3));
    List<MemberEntry> memberEntries =
        List.of(
            memberEntry("a", "127.0.0.1", 2),
            memberEntry("b", "far", 9),
            memberEntry("c", "127.0.0.1", 4));

    MemberMatching matching = new MemberMatching(endpoints, memberEntries, Map.of(local(1), "b"));

    assertThat(endpoints).map(matching::id).containsExactly("b", "a", "");
    assertThat(matching.vote(local(3))).isEqualTo(Vote.UNLISTED);
    assertThat(matching.unmatched()).containsExactly(memberEntries.get(2));
  }

  @Test
  void silentEndpointsThatCannotBeToldApartHaveVotesButNoIds() {
    List<Endpoint> endpoints = List.of(local(1), local(2));

    MemberMatching matching =
        new MemberMatching(
            endpoints,
            List.of(memberEntry("a", "localhost"), memberEntry("b", "localhost")),
            Map.of());

    assertThat(endpoints).map(matching::vote).containsOnly(Vote.VOTER);
    assertThat(endpoints).map(matching::id).containsOnly("");
  }

  @Test
  void memberThatIsGivenTwiceVotesOnce() {
    List<Endpoint> endpoints = List.of(local(1), local(2), local(1));

    MemberMatching matching =
        new MemberMatching(
            endpoints, List.of(memberEntry("a", "far")), Map.of(local(1), "a", local(2), "a"));

    assertThat(matching.members(endpoints, each -> matching.unheard(each, ProbeFailure.TIMEOUT)))
        .map(MemberStatus::vote)
        .containsExactly(Vote.VOTER, Vote.UNLISTED);
  }

  @Test
  void absentPodHasTheSeatOfItsOwnNameAndNotOfALongerOne() {
    Endpoint absent = new Endpoint("zk-1", "", 2181);

    MemberMatching matching =
        new MemberMatching(
            List.of(absent),
            List.of(memberEntry("10", "zk-10.svc"), memberEntry("1", "zk-1.svc")),
            Map.of());

    assertThat(matching.id(absent)).isEqualTo("1");
  }
}

package io.kbguard.engines.zookeeper.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.kbguard.engines.zookeeper.config.QuorumConfig;
import io.kbguard.engines.zookeeper.config.ServerEntry;
import io.kbguard.ensemble.probe.UnusableReplyException;
import io.kbguard.fuzz.Parts;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Replies to the four-letter words and from the election port, and the member list that the join
 * step would write.
 */
class ZooKeeperReplyFuzzTest {
  private static final List<String> WORDS = List.of("srvr", "conf", "mntr");

  static Stream<byte[]> seeds() {
    return Stream.of(
        Parts.seed("This ZooKeeper instance is not currently serving requests\n"),
        Parts.seed(
            "Zookeeper version: 3.9.6\nZxid: 0x100000007\nMode: follower\nNode count: 5\n",
            """
            serverId=1
            server.1=zk-0.zk.test:2888:3888:participant;0.0.0.0:2181
            server.2=[fd00::2]:2888:3888:observer;2181
            version=100000002
            """,
            "zk_server_state\tfollower\nzk_peer_state\tfollowing - synchronization\n"));
  }

  @MethodSource("seeds")
  @FuzzTest
  void anyReplyGivesWordsOrAReason(byte[] input) throws IOException {
    Parts replies = new Parts(input);
    ServerStatus words;
    try {
      words = ServerStatus.full(word -> replies.text(WORDS.indexOf(word)));
    } catch (UnusableReplyException e) {
      assertThat(e).message().isNotBlank();
      return;
    }
    assertThat(words.lagBehind(0x100000009L).orElse(0)).isNotNegative();
    List<ServerEntry> servers = words.list().servers();
    assertThat(servers).allSatisfy(server -> assertThat(server.memberEntry().id()).isNotBlank());
    assertThat(QuorumConfig.parse(words.list().text()).servers()).isEqualTo(servers);
  }

  static Stream<byte[]> votes() {
    String vote = "\0".repeat(44);
    return Stream.of("", vote, vote + "server.1=zk-0.zk.test:2888:3888:participant\nversion=1f")
        .map(text -> text.getBytes(UTF_8));
  }

  @MethodSource("votes")
  @FuzzTest
  void anyVoteGivesAReportOrAReason(byte[] input) {
    try {
      PeerStatus report = ElectionPort.parse("zk-0.zk.test", input);
      assertThat(report.live()).isFalse();
      assertThat(report.list().servers())
          .allSatisfy(server -> assertThat(server.electionPort()).isBetween(0, 65_535));
    } catch (UnusableReplyException e) {
      assertThat(e).message().isNotBlank();
    }
  }
}

package io.kbguard.engines.etcd.probe;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.google.protobuf.MessageLite;
import io.etcd.jetcd.api.Member;
import io.etcd.jetcd.api.MemberListResponse;
import io.etcd.jetcd.api.ResponseHeader;
import io.etcd.jetcd.api.StatusResponse;
import io.kbguard.engines.etcd.client.EndpointStatus;
import io.kbguard.engines.etcd.client.MemberList;
import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.HttpReply;
import io.kbguard.ensemble.probe.ProbeFailure;
import io.kbguard.fuzz.Parts;
import io.kbguard.fuzz.Verdicts;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** Two members answer by gRPC, one by its metrics and one by its peer port, as far as a verdict. */
class EtcdReplyFuzzTest {
  private static final List<Endpoint> MEMBERS =
      IntStream.range(0, 4).mapToObj(n -> new Endpoint("m-" + n, "10.0.0." + n, 2379)).toList();

  static Stream<byte[]> seeds() {
    MemberListResponse.Builder members =
        MemberListResponse.newBuilder().setHeader(ResponseHeader.newBuilder().setClusterId(7));
    IntStream.range(0, 3).forEach(ordinal -> members.addMembers(entry(ordinal)));
    String list = text(members.build());
    return Stream.of(
        Parts.seed(
            status(1),
            list,
            status(2),
            list,
            """
            HTTP/1.0 200 OK\r
            \r
            etcd_server_id{server_id="3"} 1
            etcd_server_has_leader 1
            etcd_server_is_learner 1
            etcd_server_proposals_applied_total 9e+00
            """,
            """
            HTTP/1.0 200 OK\r
            X-Etcd-Cluster-ID: 8\r
            \r
            [{"id": 4, "name": "m-3", "peerURLs": ["http://m-3:2380"], "clientURLs": [], "isLearner": false}]
            """));
  }

  private static String status(long id) {
    return text(
        StatusResponse.newBuilder()
            .setHeader(ResponseHeader.newBuilder().setClusterId(7).setMemberId(id))
            .setLeader(1)
            .setRaftIndex(9)
            .setRaftTerm(2)
            .setRaftAppliedIndex(9)
            .addErrors("memberID:2 alarm:NOSPACE")
            .build());
  }

  private static Member entry(int ordinal) {
    String url = "http://m-" + ordinal;
    return Member.newBuilder()
        .setID(ordinal + 1)
        .setName("m-" + ordinal)
        .addPeerURLs(url + ":2380")
        .addClientURLs(url + ":2379")
        .build();
  }

  private static String text(MessageLite message) {
    return message.toByteString().toString(ISO_8859_1);
  }

  @MethodSource("seeds")
  @FuzzTest
  void anyRepliesGiveAVerdict(byte[] input) {
    Parts replies = new Parts(input);
    Map<Endpoint, EndpointReply> answers = new LinkedHashMap<>();
    Map<Endpoint, MemberList> peerPorts = new LinkedHashMap<>();
    boolean confirmed = input.length % 2 == 0;
    hear(() -> answers.put(MEMBERS.get(0), answer(replies, 0, confirmed)));
    hear(() -> answers.put(MEMBERS.get(1), answer(replies, 2, input.length % 3 == 0)));
    hear(
        () ->
            answers.put(
                MEMBERS.get(2),
                new EndpointReply(
                    EndpointStatus.of(page(replies.text(4))), Optional.empty(), false)));
    hear(() -> peerPorts.put(MEMBERS.get(3), MemberList.of("", page(replies.text(5)))));

    EtcdClusterView view =
        new EtcdClusterView(MEMBERS, answers, peerPorts, any -> ProbeFailure.TIMEOUT);

    view.entryLike(MEMBERS.get(3)).ifPresent(MemberList.Member::peerPort);
    Verdicts.follow(view.snapshot(), MEMBERS);
  }

  private static EndpointReply answer(Parts replies, int first, boolean confirmed)
      throws IOException {
    return new EndpointReply(
        EndpointStatus.of(StatusResponse.parseFrom(replies.bytes(first))),
        Optional.of(MemberList.of("", MemberListResponse.parseFrom(replies.bytes(first + 1)))),
        confirmed);
  }

  private interface Reading {
    void run() throws IOException;
  }

  private static void hear(Reading reading) {
    try {
      reading.run();
    } catch (IOException | RuntimeException e) {
      // As in a probe, the member then counts as silent.
    }
  }

  private static HttpReply page(String text) {
    return new HttpReply(
        200, Map.of("x-etcd-cluster-id", "c1"), text.replaceFirst("(?s)^HTTP.*?\\r\\n\\r\\n", ""));
  }
}

package io.kbguard.ensemble.etcd;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.google.protobuf.ByteString;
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
    String list = field(1, Proto.EMPTY.with(1, 7)) + entry(0) + entry(1) + entry(2);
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
    Proto status =
        Proto.EMPTY.with(4, 1).with(5, 9).with(6, 2).with(7, 9).with(8, "memberID:2 alarm:NOSPACE");
    return field(1, Proto.EMPTY.with(1, 7).with(2, id)) + text(status);
  }

  private static String entry(int ordinal) {
    String url = "http://m-" + ordinal;
    return field(
        2,
        Proto.EMPTY
            .with(1, ordinal + 1)
            .with(2, "m-" + ordinal)
            .with(3, url + ":2380")
            .with(4, url + ":2379"));
  }

  private static String field(int number, Proto message) {
    return text(Proto.EMPTY.with(number, text(message)));
  }

  private static String text(Proto message) {
    return message.fields().toByteString().toString(ISO_8859_1);
  }

  @MethodSource("seeds")
  @FuzzTest
  void anyRepliesGiveAVerdict(byte[] input) {
    Parts replies = new Parts(input);
    Map<Endpoint, Answer> answers = new LinkedHashMap<>();
    Map<Endpoint, Listing> peerPorts = new LinkedHashMap<>();
    boolean confirmed = input.length % 2 == 0;
    hear(() -> answers.put(MEMBERS.get(0), answer(replies, 0, confirmed)));
    hear(() -> answers.put(MEMBERS.get(1), answer(replies, 2, input.length % 3 == 0)));
    hear(
        () ->
            answers.put(
                MEMBERS.get(2),
                new Answer(Report.of(page(replies.text(4))), Optional.empty(), false)));
    hear(() -> peerPorts.put(MEMBERS.get(3), Listing.of(page(replies.text(5)))));

    Picture picture = new Picture(MEMBERS, answers, peerPorts, any -> ProbeFailure.TIMEOUT);

    picture.entryLike(MEMBERS.get(3)).ifPresent(Listing.Entry::peerPort);
    Verdicts.follow(picture.snapshot(), MEMBERS);
  }

  private static Answer answer(Parts replies, int first, boolean confirmed) throws IOException {
    return new Answer(
        Report.of(Proto.parse(ByteString.copyFrom(replies.bytes(first)))),
        Optional.of(Listing.of(Proto.parse(ByteString.copyFrom(replies.bytes(first + 1))))),
        confirmed);
  }

  private interface Reading {
    void run() throws IOException;
  }

  private static void hear(Reading reading) {
    try {
      reading.run();
    } catch (IOException | RuntimeException e) {
      // As in an Inquiry, the member then counts as silent.
    }
  }

  private static HttpReply page(String text) {
    return new HttpReply(
        200, Map.of("x-etcd-cluster-id", "c1"), text.replaceFirst("(?s)^HTTP.*?\\r\\n\\r\\n", ""));
  }
}

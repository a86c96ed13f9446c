package io.kbguard.ensemble.etcd;

import io.kbguard.ensemble.probe.HttpReply;
import io.kbguard.ensemble.probe.MemberEntry;
import io.kbguard.ensemble.probe.UnusableReplyException;
import io.kbguard.ensemble.safety.MemberStatus.Vote;
import java.io.IOException;
import java.net.URL;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A cluster's id and its member list, as one member shows them. */
record Listing(long clusterId, List<Entry> entries) {
  private static final Pattern URL = Pattern.compile("\\w+://(.+):(\\d{1,5})/?");

  record Entry(
      long id, String name, List<String> peerUrls, List<String> clientUrls, boolean learner) {
    MemberEntry memberEntry() {
      List<String> hosts =
          Stream.concat(parts(peerUrls, 1), parts(clientUrls, 1)).distinct().toList();
      return new MemberEntry(
          Long.toHexString(id),
          hosts.isEmpty() ? name : hosts.get(0),
          learner ? Vote.NON_VOTER : Vote.VOTER,
          Stream.concat(hosts.stream(), Stream.of(name)).toList(),
          parts(clientUrls, 2).map(Integer::valueOf).toList());
    }

    Optional<Integer> peerPort() {
      return parts(peerUrls, 2).map(Integer::valueOf).findFirst();
    }

    boolean peersUseTls() {
      return peerUrls.stream().anyMatch(url -> url.startsWith("https:"));
    }

    private static Stream<String> parts(List<String> urls, int group) {
      return urls.stream().map(URL::matcher).filter(Matcher::matches).map(url -> url.group(group));
    }
  }

  /** Reads a reply to MemberList. */
  static Listing of(Proto reply) throws IOException {
    return new Listing(
        reply.message(1).number(1),
        MemberEntry.limited(reply.messages(2).stream()).stream()
            .map(
                each ->
                    new Entry(
                        each.number(1),
                        each.string(2),
                        each.strings(3),
                        each.strings(4),
                        each.number(5) != 0))
            .toList());
  }

  /** Reads {@code /members} of a peer port. */
  static Listing of(HttpReply page) throws IOException {
    String id =
        page.header("X-Etcd-Cluster-ID")
            .orElseThrow(() -> new UnusableReplyException("not a peer port"));
    return new Listing(
        Long.parseUnsignedLong(id, 16),
        MemberEntry.limited(page.json().valueStream()).stream()
            .map(
                each ->
                    new Entry(
                        each.path("id").bigIntegerValue().longValue(),
                        each.path("name").asString(""),
                        each.path("peerURLs").valueStream().map(JsonNode::asString).toList(),
                        each.path("clientURLs").valueStream().map(JsonNode::asString).toList(),
                        each.path("isLearner").asBoolean(false)))
            .toList());
  }

  List<MemberEntry> memberEntries() {
    return entries.stream().map(Entry::memberEntry).toList();
  }
}

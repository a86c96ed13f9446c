package io.kbguard.engines.etcd.client;

import io.etcd.jetcd.api.MemberListResponse;
import io.kbguard.engines.etcd.storage.WalMetadata;
import io.kbguard.ensemble.probe.HttpReply;
import io.kbguard.ensemble.probe.MemberEntry;
import io.kbguard.ensemble.probe.UnusableReplyException;
import io.kbguard.ensemble.safety.MemberStatus.Vote;
import java.io.IOException;
import java.net.URL;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * A cluster's member list, as one member shows it.
 *
 * @param source the host that gave it
 * @param selfId the ID of the member that gave it, or 0 if it comes from a peer port
 * @param unused whether the cluster is known never to have taken a write
 */
public record MemberList(
    String source, long clusterId, long selfId, boolean unused, List<Member> members) {
  private static final Pattern URL = Pattern.compile("\\w+://(.+):(\\d{1,5})/?");

  /** One entry. */
  public record Member(
      long id, String name, List<String> peerUrls, List<String> clientUrls, boolean learner) {

    /** Whether it has ever run. A founder has its name before that. */
    public boolean started() {
      return !clientUrls.isEmpty();
    }

    public String peerUrl() {
      return peerUrls.stream().findFirst().orElse("");
    }

    public String host() {
      return peerUrl().replaceFirst("^\\w+://", "").replaceFirst(":\\d+/?$", "");
    }

    public Optional<Integer> peerPort() {
      return parts(peerUrls, 2).map(Integer::valueOf).findFirst();
    }

    public boolean peersUseTls() {
      return peerUrls.stream().anyMatch(url -> url.startsWith("https:"));
    }

    public MemberEntry memberEntry() {
      List<String> hosts =
          Stream.concat(parts(peerUrls, 1), parts(clientUrls, 1)).distinct().toList();
      return new MemberEntry(
          Long.toHexString(id),
          hosts.isEmpty() ? name : hosts.get(0),
          learner ? Vote.NON_VOTER : Vote.VOTER,
          Stream.concat(hosts.stream(), Stream.of(name)).toList(),
          parts(clientUrls, 2).map(Integer::valueOf).toList());
    }

    private static Stream<String> parts(List<String> urls, int group) {
      return urls.stream().map(URL::matcher).filter(Matcher::matches).map(url -> url.group(group));
    }
  }

  public static MemberList of(String source, MemberListResponse reply) throws IOException {
    return new MemberList(
        source,
        reply.getHeader().getClusterId(),
        reply.getHeader().getMemberId(),
        false,
        MemberEntry.limited(
            reply.getMembersList().stream()
                .map(
                    each ->
                        new Member(
                            each.getID(),
                            each.getName(),
                            List.copyOf(each.getPeerURLsList()),
                            List.copyOf(each.getClientURLsList()),
                            each.getIsLearner()))));
  }

  /** Reads {@code /members} of a peer port. */
  public static MemberList of(String source, HttpReply page) throws IOException {
    String id =
        page.header("X-Etcd-Cluster-ID")
            .orElseThrow(() -> new UnusableReplyException("not a peer port"));
    return new MemberList(
        source,
        Long.parseUnsignedLong(id, 16),
        0,
        false,
        MemberEntry.limited(
            page.json()
                .valueStream()
                .map(
                    each ->
                        new Member(
                            each.path("id").bigIntegerValue().longValue(),
                            each.path("name").asString(""),
                            each.path("peerURLs").valueStream().map(JsonNode::asString).toList(),
                            each.path("clientURLs").valueStream().map(JsonNode::asString).toList(),
                            each.path("isLearner").asBoolean(false)))));
  }

  MemberList withUnused(boolean neverWritten) {
    return new MemberList(source, clusterId, selfId, neverWritten, members);
  }

  public List<MemberEntry> memberEntries() {
    return members.stream().map(Member::memberEntry).toList();
  }

  /** Returns the entry of the member that gave the list. */
  public Optional<Member> self() {
    return withId(selfId);
  }

  public Set<Long> voterIds() {
    return members.stream()
        .filter(member -> !member.learner())
        .map(Member::id)
        .collect(Collectors.toSet());
  }

  /** Returns the voters that have run in this cluster. */
  public List<Member> startedVoters() {
    return members.stream().filter(member -> member.started() && !member.learner()).toList();
  }

  public Optional<Member> at(String host) {
    return members.stream().filter(member -> member.host().equals(host)).findFirst();
  }

  public Optional<Member> withId(long id) {
    return members.stream().filter(member -> member.id() == id).findFirst();
  }

  public boolean has(WalMetadata identity) {
    return clusterId == identity.clusterId() && withId(identity.memberId()).isPresent();
  }
}

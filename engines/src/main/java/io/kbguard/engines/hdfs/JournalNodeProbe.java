package io.kbguard.engines.hdfs;

import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.MemberEntry;
import io.kbguard.ensemble.probe.MemberMatching;
import io.kbguard.ensemble.probe.ProbeHttp;
import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.probe.ProbeRun;
import io.kbguard.ensemble.safety.Majority;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.MemberStatus.State;
import io.kbguard.ensemble.safety.MemberStatus.Vote;
import io.kbguard.ensemble.safety.Snapshot;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Probes JournalNodes through their HTTP ports. The voters are those that the NameNodes write to.
 */
final class JournalNodeProbe {
  private static final String SHARED_EDITS = "dfs.namenode.shared.edits.dir";
  private static final Pattern QUORUM_URL =
      Pattern.compile("qjournal://([^/]{1,8192})/([\\w.-]{1,255})");

  private static final Pattern BEHIND = Pattern.compile("\\((\\d{1,18}) txns/(\\d{1,18})ms behind");
  private static final Duration LONGEST_LAG = Duration.ofSeconds(10);

  /**
   * One namespace's journal on one node. Hadoop refreshes these figures only every 10 s, so its
   * last transaction cannot be compared with the NameNode's.
   *
   * @param written whether it has taken an edit since it started. Until the next segment begins it
   *     takes none, and in an idle namespace the NameNode does not notice
   */
  private record Journal(long lag, boolean written) {}

  private JournalNodeProbe() {}

  static Snapshot ask(ProbeRequest request) throws InterruptedException {
    List<Endpoint> endpoints = request.members();
    ProbeHttp.WARM_UP.ensureDone();
    try (ProbeRun run = new ProbeRun(request.timeout())) {
      NameNodeReports asked = new NameNodeReports(run, request.coordinators(), SHARED_EDITS);
      Map<Endpoint, Journal> journals = new ConcurrentHashMap<>();
      for (Endpoint endpoint : endpoints) {
        HadoopHttp http = new HadoopHttp(run, endpoint);
        run.start(endpoint, () -> follow(http, asked, journals));
      }
      run.awaitAll();
      List<MemberEntry> memberEntries = memberEntries(asked);
      MemberMatching matching = new MemberMatching(endpoints, memberEntries, Map.of());
      Optional<List<String>> reports = asked.active().map(NameNodeReport::journalReports);
      List<MemberStatus> members =
          matching.members(
              endpoints,
              endpoint -> {
                Journal journal = journals.get(endpoint);
                if (journal == null || run.failure(endpoint).isPresent()) {
                  return matching.unheard(endpoint, run.silence(endpoint));
                }
                int index = matching.memberEntry(endpoint).map(memberEntries::indexOf).orElse(-1);
                return member(
                    endpoint,
                    journal,
                    matching,
                    reports.map(
                        all ->
                            index >= 0 && all.size() == memberEntries.size()
                                ? all.get(index)
                                : ""));
              });
      return asked.snapshot(members, new Majority());
    }
  }

  private static void follow(
      HadoopHttp http, NameNodeReports asked, Map<Endpoint, Journal> journals)
      throws IOException, InterruptedException {
    journals.put(http.endpoint(), read(http, "*"));
    // A node may keep the journals of several namespaces, and only a NameNode can name its own.
    http.run().await(() -> asked.active().isPresent() || asked.allHeard());
    Optional<Matcher> url = quorumUrl(asked);
    if (url.isPresent()) {
      journals.put(http.endpoint(), read(http, url.get().group(2)));
    }
  }

  private static Journal read(HadoopHttp http, String id) throws IOException {
    JsonNode bean = http.beans("JournalNode", "Journal-" + id).path(0);
    return new Journal(
        bean.path("CurrentLagTxns").asLong(0), bean.path("TxnsWritten").asLong(0) > 0);
  }

  private static Optional<Matcher> quorumUrl(NameNodeReports asked) {
    return Stream.concat(asked.active().stream(), asked.all())
        .map(node -> QUORUM_URL.matcher(node.settings().getOrDefault(SHARED_EDITS, "")))
        .filter(Matcher::find)
        .findFirst();
  }

  private static List<MemberEntry> memberEntries(NameNodeReports asked) {
    return quorumUrl(asked).stream()
        .flatMap(url -> Arrays.stream(url.group(1).split(";")))
        .map(String::strip)
        .map(
            address -> {
              String host = address.replaceFirst(":\\d+$", "");
              return new MemberEntry(address, host, Vote.VOTER, List.of(host), List.of());
            })
        .toList();
  }

  /** {@code report} is the active NameNode's on this node, and is blank if it gives none. */
  private static MemberStatus member(
      Endpoint endpoint, Journal journal, MemberMatching matching, Optional<String> report) {
    String words = report.orElse("");
    Matcher behind = BEHIND.matcher(words);
    boolean isBehind = behind.find();
    long lag = isBehind ? Long.parseLong(behind.group(1)) : words.isEmpty() ? journal.lag() : 0;
    String detail = "";
    if (report.isEmpty()) {
      detail = "there is no single active NameNode to compare it with";
    } else if (!journal.written() || words.contains("re-sync") || words.contains("never written")) {
      detail = "it takes no edits until the NameNode begins its next log segment";
    } else if (isBehind ? Long.parseLong(behind.group(2)) > LONGEST_LAG.toMillis() : lag > 0) {
      detail = "it has not caught up with the active NameNode";
    }
    return new MemberStatus(
        endpoint.name(),
        matching.id(endpoint),
        "journal",
        false,
        matching.vote(endpoint),
        detail.isEmpty() ? State.SERVING : State.LAGGING,
        report.isPresent() ? OptionalLong.of(lag) : OptionalLong.empty(),
        detail);
  }
}
